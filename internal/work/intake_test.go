package work

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"superagent/internal/store"
)

func TestAVersionThatComesAfterALaterOneIsNotHeard(t *testing.T) {
	first := request("first", "b")
	version := func(text string, after time.Duration) Event {
		e := first
		e.Kind, e.Amends, e.Key, e.Text, e.At = store.Edit, first.Key, "edit/"+text, text, first.At.Add(after)
		return e
	}
	asPosted, second, third := version("first", 0), version("second", time.Second), version("third", time.Minute)
	atOnce, undone := version("at once", 0), version("first", time.Hour)
	for name, c := range map[string]struct {
		arrivals []Event
		heard    []string
	}{
		"in order":                   {[]Event{first, second, third}, []string{"first", "second", "third"}},
		"in the same instant":        {[]Event{first, atOnce}, []string{"first", "at once"}},
		"past in the same instant":   {[]Event{first, atOnce, asPosted}, []string{"first", "at once"}},
		"changed back":               {[]Event{first, second, undone}, []string{"first", "second", "first"}},
		"a poll that read it before": {[]Event{first, second, asPosted}, []string{"first", "second"}},
		"a webhook that is retried":  {[]Event{first, third, second}, []string{"first", "third"}},
		"all backwards":              {[]Event{third, second, first}, []string{"third"}},
	} {
		atWork(t, func(s *scene) {
			for _, e := range c.arrivals {
				Settings{}.Admit(s.tx, e)
			}
			original, _ := s.tx.Triggers.ByKey(first.Key)
			var heard []string
			for _, t := range versions(s.tx, original) {
				heard = append(heard, t.Text)
			}
			assert.Equal(t, c.heard, heard, name)
		})
	}
}
