package service

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"superagent/internal/machine"
)

// Card is what code, and never a model, adds under a message.
type Card struct {
	// Verbatim is shown character for character: a command, a draft, a join code.
	Verbatim string `json:"verbatim,omitempty"`
	// Asks is the id of an approval or a task. Yes and No label its buttons, if it has those.
	Asks string `json:"asks,omitempty"`
	Yes  string `json:"yes,omitempty"`
	No   string `json:"no,omitempty"`
	// Longest adds buttons for a yes that lasts: for the task, and perhaps always.
	Longest machine.Scope `json:"longest,omitempty"`
}

// Button is one answer to a card.
type Button struct {
	Label string
	Answer
}

// Buttons lists a card's, in the order to show them.
func (c Card) Buttons() (buttons []Button) {
	offer := func(offered bool, label string, scope machine.Scope) {
		if offered {
			buttons = append(buttons, Button{label, Answer{c.Asks, scope}})
		}
	}
	offer(c.Yes != "", c.Yes, machine.Once)
	offer(c.Yes != "" && (c.Longest == machine.ForTask || c.Longest == machine.Always), "This task", machine.ForTask)
	offer(c.Yes != "" && c.Longest == machine.Always, "Always", machine.Always)
	offer(c.No != "", c.No, machine.Never)
	return buttons
}

// Visible is Verbatim with the characters spelt out that could hide or reorder part of what someone approves.
func (c Card) Visible() string {
	var out strings.Builder
	for _, r := range c.Verbatim {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u{%x}`, r)
		}
	}
	return out.String()
}

// Answer is what a person chose on a card.
type Answer struct {
	Asks  string
	Scope machine.Scope
}

// String is the answer as a person types it. It has under 40 bytes, so it also serves as a button's value.
func (a Answer) String() string {
	switch a.Scope {
	case machine.Never:
		return "no " + a.Asks
	case machine.Once:
		return "yes " + a.Asks
	}
	return fmt.Sprintf("yes %s %s", a.Asks, a.Scope)
}

var typedAnswer = regexp.MustCompile("^[\\s`:,]*(yes|no) +((?:apr|task)_[a-z0-9]+)(?: +(task|always))?[\\s`.!]*$")

// ParseAnswer reads what String wrote, as a phone's keyboard or a copy may have left it.
func ParseAnswer(text string) (Answer, bool) {
	words := typedAnswer.FindStringSubmatch(strings.ToLower(text))
	if words == nil {
		return Answer{}, false
	}
	scope, err := machine.ScopeOf(words[1] == "yes", words[3])
	return Answer{words[2], scope}, err == nil
}

// WithoutButtons words a message's buttons as lines to type, for a chat that has none.
func WithoutButtons(m Message) Message {
	for i, b := range m.Card.Buttons() {
		if i == 0 {
			m.Text += "\n"
		}
		m.Text += fmt.Sprintf("\n- %s: say `%s`", b.Label, b.Answer)
	}
	m.Card = Card{Verbatim: m.Card.Verbatim}
	return m
}
