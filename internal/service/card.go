package service

import "superagent/internal/machine"

// Card is what code, and never a model, adds under a message to one person.
type Card struct {
	// Verbatim is shown character for character: a command, a draft, a join code.
	Verbatim string `json:"verbatim,omitempty"`
	// Asks is the id of a question. Yes and No label its buttons, unless it must be answered elsewhere.
	Asks string `json:"asks,omitempty"`
	Yes  string `json:"yes,omitempty"`
	No   string `json:"no,omitempty"`
	// Longest adds buttons for a yes that lasts: for the task, and perhaps always.
	Longest machine.Scope `json:"longest,omitempty"`
}

// Answer is what a person chose on a card.
type Answer struct {
	Asks  string
	Scope machine.Scope
}
