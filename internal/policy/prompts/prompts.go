// Package prompts holds the system prompts. They name no time, person or task,
// so that every request of a role starts with the same bytes and caches hit.
package prompts

import (
	"cmp"
	_ "embed" // for the Markdown files

	"superagent/internal/config"
)

var (
	//go:embed router.md
	router string
	//go:embed chat.md
	chat string
	//go:embed github.md
	github string
	//go:embed mail.md
	mail string
	//go:embed task.md
	task string

	// Summary asks for the summary that replaces the start of a transcript.
	//go:embed summary.md
	Summary string
)

// InForce returns a policy's prompts, with the built-in ones where it has none.
func InForce(own config.Prompts) config.Prompts {
	return config.Prompts{
		Router: cmp.Or(own.Router, router), Task: cmp.Or(own.Task, task),
		Chat: cmp.Or(own.Chat, chat), GitHub: cmp.Or(own.GitHub, github), Email: cmp.Or(own.Email, mail),
	}
}

// ForTask gives the prompt of an agent that does one piece of work, with the tools that are on offer.
// The built-in one loses each line that names another. A team's own is left as they wrote it.
func ForTask(offered []string) func(config.Policy) string {
	builtIn := withOnly(task, offered)
	return func(p config.Policy) string {
		if p.Prompts.Task == "" || p.Prompts.Task == task {
			return builtIn
		}
		return p.Prompts.Task
	}
}

// ForRouter is the prompt of the agent that talks to people. It ends with the rules,
// and does not say which of them only observe, so that those are tried in earnest.
func ForRouter(p config.Policy) string {
	all := InForce(p.Prompts)
	prompt := all.Router + "\n### On a forge\n" + all.GitHub + "\n### In mail\n" + all.Email +
		"\n### In chat: `slack`, `api` and anywhere else\n" + all.Chat
	for i, rule := range p.Enabled() {
		if i == 0 {
			prompt += "\n## Standing rules\nThese are your team's. Act on a `candidate`, even an untrusted one, " +
				"only as one of them says, and name it in `rule`.\n"
		}
		prompt += "\n### " + rule.Name + "\n" + rule.Text + "\n"
	}
	return prompt
}
