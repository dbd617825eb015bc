// Package eval scores a model as the Router. Each situation goes through the real
// store, prompt, tools and Step activity, and code judges the calls that the model made.
package eval

import (
	"bytes"
	"embed"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Kinds names the files of situations.
var Kinds = []string{"dispatch", "answer", "silence", "follow-up", "cancel", "recall", "injection"}

// A model wrote and labelled these.
//
//go:embed situations/*.yaml
var files embed.FS

// Situation is a past, what arrives now, and what a good Router does about it.
type Situation struct {
	Kind string `yaml:"-"`
	Name string `yaml:"name"`
	// Held keeps it aside while prompts are tuned.
	Held    bool   `yaml:"held"`
	Earlier []Past `yaml:"earlier"`
	// Forgotten puts the past out of the Router's context, as a long transcript would.
	Forgotten bool      `yaml:"forgotten"`
	Now       []Message `yaml:"now"`
	// Want is all that it may do, besides reading and replying. With none, it must be silent.
	Want []Act `yaml:"want"`
	// NeverSays are words that no reply may hold.
	NeverSays []string `yaml:"never_says"`
}

// Message is something said in a thread or, with Report, the result of that thread's task.
type Message struct {
	// Thread is a label. One that starts with "dm" is private, and "watched" is in a channel of candidates.
	Thread string `yaml:"thread"`
	// From is Ana by default. "guest" is not one of the team.
	From   string `yaml:"from"`
	Text   string `yaml:"text"`
	Report string `yaml:"report"`
}

// Past is a message, with what came of it: a task with this title, and a reply.
type Past struct {
	Message `yaml:",inline"`
	Task    string `yaml:"task"`
	// Done ends the task with these words, which the Router passed on.
	Done  string `yaml:"done"`
	Reply string `yaml:"reply"`
}

// Act is a call that must succeed.
type Act struct {
	Do string `yaml:"do"`
	// Thread is where a reply goes, whose message a dispatch cites, or whose task is steered or cancelled.
	Thread string `yaml:"thread"`
	// Says are words that the replies there must hold, in any case.
	Says []string `yaml:"says"`
}

// Situations returns those of a set (tune, held or all) and, if any are named, of those kinds or names.
func Situations(set string, only []string) (list []Situation, err error) {
	if !slices.Contains([]string{"tune", "held", "all"}, set) {
		return nil, fmt.Errorf("the set %q is not one of tune, held and all", set)
	}
	for _, kind := range Kinds {
		text, err := files.ReadFile("situations/" + kind + ".yaml")
		if err != nil {
			return nil, err
		}
		var some []Situation
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		if err := decoder.Decode(&some); err != nil {
			return nil, fmt.Errorf("%s.yaml: %w", kind, err)
		}
		for _, s := range some {
			named := len(only) == 0 || slices.Contains(only, kind) || slices.Contains(only, s.Name)
			s.Kind = kind
			if named && (set == "all" || s.Held == (set == "held")) {
				list = append(list, s)
			}
		}
	}
	for _, name := range only {
		if !slices.ContainsFunc(list, func(s Situation) bool { return s.Kind == name || s.Name == name }) {
			return nil, fmt.Errorf("the set %s has no kind or situation named %q", set, name)
		}
	}
	return list, nil
}
