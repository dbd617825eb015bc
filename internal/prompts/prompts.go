// Package prompts holds the system prompts. They name no time, person or task,
// so that every request of a role starts with the same bytes and caches hit.
package prompts

import (
	"cmp"
	_ "embed" // for the Markdown files
)

var (
	//go:embed router.md
	router string
	//go:embed chat.md
	chat string
	//go:embed github.md
	github string

	// Task is the prompt of an agent that does one piece of work.
	//go:embed task.md
	Task string

	// Summary asks for the summary that replaces the start of a transcript.
	//go:embed summary.md
	Summary string
)

// ForRouter is the prompt of the agent that talks to people, with a team's own manners where it has any.
func ForRouter(manners map[string]string) string {
	return router + "\n### In chat\n" + cmp.Or(manners["chat"], chat) + "\n### On GitHub\n" + cmp.Or(manners["github"], github)
}
