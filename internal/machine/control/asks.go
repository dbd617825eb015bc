package control

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"superagent/internal/machine"
)

// Ask is a question to the owner. Call must be fit for a file's name.
type Ask struct {
	Origin
	Question machine.Question `json:"question"`
}

// Code names an Ask by what it says, so an answer cannot be moved to another question.
func (a Ask) Code() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q",
		a.Call, a.Task, a.Question.Reason, a.Question.Action, a.Question.People, a.Question.Host))
	return fmt.Sprintf("%x", sum[:8])
}

// Answer is the owner's word on an Ask.
type Answer struct {
	Code    string `json:"code"`
	Approve bool   `json:"approve"`
	// Scope is how far a yes goes.
	Scope machine.Scope `json:"scope,omitempty"`
	// Sent is set once the server has it.
	Sent bool `json:"sent,omitempty"`
}

// Word is the answer as one scope.
func (a Answer) Word() machine.Scope {
	if !a.Approve {
		return machine.Never
	}
	return cmp.Or(a.Scope, machine.Once)
}

func (f Folder) askFile(call string) string    { return f.path("asks/" + call + ".ask") }
func (f Folder) answerFile(call string) string { return f.path("asks/" + call + ".answer") }

// Put records a call's question, in the place of any earlier one, and reports whether it is new.
// The server has been asked the same again, so an answer that the owner has given must go again too.
func (f Folder) Put(a Ask) (isNew bool, err error) {
	earlier, answer := f.Find(a.Call)
	switch {
	case earlier.Code() != a.Code():
		return true, errors.Join(os.RemoveAll(f.answerFile(a.Call)), save(f.askFile(a.Call), a))
	case answer != nil:
		answer.Sent = false
		return false, f.SetAnswer(a.Call, *answer)
	}
	return false, save(f.askFile(a.Call), a)
}

// Drop forgets a call's question.
func (f Folder) Drop(call string) {
	_ = os.Remove(f.askFile(call))
	_ = os.Remove(f.answerFile(call))
}

// Calls lists the calls that have a question.
func (f Folder) Calls() (calls []string) {
	files, _ := os.ReadDir(filepath.Dir(f.askFile("")))
	for _, file := range files {
		if call, is := strings.CutSuffix(file.Name(), ".ask"); is {
			calls = append(calls, call)
		}
	}
	return calls
}

// Find returns a call's question, and the answer to just that question, if there is one.
func (f Folder) Find(call string) (Ask, *Answer) {
	ask, err := load[Ask](f.askFile(call))
	if err != nil {
		return Ask{}, nil
	}
	if answer, err := load[Answer](f.answerFile(call)); err == nil && answer.Code == ask.Code() {
		return ask, &answer
	}
	return ask, nil
}

// Unanswered lists the questions that wait for the owner.
func (f Folder) Unanswered() (asks []Ask) {
	for _, call := range f.Calls() {
		if ask, answer := f.Find(call); answer == nil && ask.Call != "" {
			asks = append(asks, ask)
		}
	}
	return asks
}

// Decide answers the question that has a code.
func (f Folder) Decide(code string, scope machine.Scope) (Ask, error) {
	a := Answer{Code: code, Approve: scope != machine.Never, Scope: scope}
	for _, ask := range f.Unanswered() {
		if ask.Code() != a.Code {
			continue
		}
		if err := scope.Within(ask.Question.Longest()); err != nil {
			return ask, err
		}
		return ask, f.SetAnswer(ask.Call, a)
	}
	return Ask{}, fmt.Errorf("no open question has the code %q; status lists them", a.Code)
}

// SetAnswer records an answer.
func (f Folder) SetAnswer(call string, a Answer) error { return save(f.answerFile(call), a) }
