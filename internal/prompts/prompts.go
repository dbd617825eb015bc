// Package prompts holds the system prompts. They name no time, person or task,
// so that every request of a role starts with the same bytes and caches hit.
package prompts

import _ "embed" // for the Markdown files

var (
	// Router is the prompt of the agent that talks to people.
	//go:embed router.md
	Router string

	// Task is the prompt of an agent that does one piece of work.
	//go:embed task.md
	Task string

	// Summary asks for the summary that replaces the start of a transcript.
	//go:embed summary.md
	Summary string
)
