package activities

import (
	"cmp"
	"fmt"
	"time"

	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

func memoryTools() []tool {
	return []tool{
		define("recall", "Open any id, with the ids of what is related to it. With a pattern, search its whole text, "+
			"such as a job's output that was cut. The ids notes, schedules and tasks list those.", recall),
		define("search", "Find earlier messages, tasks, reports and notes by their words.", search),
		define("remember", "Keep a lasting fact or preference that a person gave.", remember),
		define("forget", "Remove a note that a person says is wrong or over.", forget),
	}
}

func recall(u *use, args view.RecallArgs) (result, error) {
	line, err := args.Show(u.tx, u.scope())
	return result{text: work.WithStanding(u.tx, u.scope(), line).String(), object: line.ID}, err
}

type searchArgs struct {
	Query  string `json:"query" jsonschema:"A few telling words."`
	Person string `json:"person,omitempty"`
	Place  string `json:"place,omitempty"`
	After  string `json:"after,omitempty" jsonschema:"YYYY-MM-DD"`
	Before string `json:"before,omitempty"`
}

func search(u *use, args searchArgs) (result, error) {
	after, afterErr := parseMoment(args.After)
	before, beforeErr := parseMoment(args.Before)
	if err := cmp.Or(afterErr, beforeErr); err != nil {
		return result{}, err
	}
	inHand := []string{u.agent}
	if u.agent == store.Router {
		inHand = objectsOf(u.tx.OpenMail())
	} else {
		inHand = append(inHand, objectsOf(u.tx.CitedMail(u.agent, 10))...)
	}
	line, err := view.Search(u.tx, u.scope(), args.Query, store.Query{Person: args.Person, Place: args.Place, After: after, Before: before}, inHand...)
	return result{text: work.WithStanding(u.tx, u.scope(), line).String()}, err
}

func parseMoment(text string) (store.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, text); err == nil {
			return store.At(at), nil
		}
	}
	if text == "" {
		return 0, nil
	}
	return 0, fmt.Errorf("%q is not a date such as 2030-01-31", text)
}

type rememberArgs struct {
	Trigger string `json:"trigger" jsonschema:"Where they said it."`
	Text    string `json:"text"`
}

func remember(u *use, args rememberArgs) (result, error) {
	note, err := work.Remember(u.tx, u.agent, args.Trigger, args.Text)
	return u.made(note.ID, args.Trigger, err)
}

type forgetArgs struct {
	Trigger string `json:"trigger"`
	Note    string `json:"note"`
}

func forget(u *use, args forgetArgs) (result, error) {
	return u.made(args.Note, args.Trigger, work.Forget(u.tx, u.agent, args.Trigger, args.Note))
}

// made is the result of a tool that acted on a trigger's word. Only a task has more to do after one.
func (u *use) made(object, trigger string, err error) (result, error) {
	if err != nil {
		u.letDown([]string{trigger})
	}
	return result{text: fmt.Sprintf(`{"ok":true,"id":%q}`, object), quiet: u.agent == store.Router, object: object}, err
}

// scope is what the people whom an agent is serving may see.
func (u *use) scope() view.Scope {
	if u.agent == store.Router {
		return view.ScopeOf(u.tx, work.ThreadsServed(u.tx)...)
	}
	return view.ScopeOfTask(u.tx, u.tx.Task(u.agent))
}
