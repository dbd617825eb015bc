package service

import "superagent/internal/machine"

// Card is what code, and never a model, adds under a message to one person.
type Card struct {
	// Verbatim is shown character for character: a command, a draft, a join code.
	Verbatim string `json:"verbatim,omitempty"`
	// Asks is the id of what two buttons decide. Yes and No are their labels.
	Asks string `json:"asks,omitempty"`
	Yes  string `json:"yes,omitempty"`
	No   string `json:"no,omitempty"`
	// Scoped adds two longer kinds of yes: for the task, and always.
	Scoped bool `json:"scoped,omitempty"`
}

// Answer is what a person chose on a card.
type Answer struct {
	Asks  string
	Yes   bool
	Scope machine.Scope
}
