package machine

import (
	"errors"
	"fmt"
)

// Scope is how far an owner's word on a host goes.
type Scope string

// The scopes. Once is for one command, and Never is a no, which stands for the rest of the task.
const (
	Never   Scope = "never"
	Once    Scope = "once"
	ForTask Scope = "task"
	Always  Scope = "always"
)

// ErrOnlyOnce refuses a lasting yes to anything but a host.
var ErrOnlyOnce = errors.New("only a host can be allowed for the task, or always")

// Lasts reports whether it is a yes for more than one command.
func (s Scope) Lasts() bool { return s == ForTask || s == Always }

// ParseScope reads what a person added to a yes. With nothing added, it is Once.
func ParseScope(word string) (Scope, error) {
	switch scope := Scope(word); scope {
	case "":
		return Once, nil
	case Once, ForTask, Always:
		return scope, nil
	}
	return "", fmt.Errorf("a yes is for once, task or always, not %.40q", word)
}

// HostAnswer is an owner's word on a host that a running job wants to reach.
type HostAnswer struct {
	Host  string `json:"host"`
	Scope Scope  `json:"scope"`
}
