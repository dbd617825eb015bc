package prompts

import (
	"slices"
	"strings"
)

// optionalTools are those that a task has only if some service is set up.
var optionalTools = []string{"open_pull_request", "read_github", "review", "file_issue", "free_busy"}

// withOnly removes the lines of a prompt that name a tool which is not on offer.
func withOnly(prompt string, offered []string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(prompt, "\n"), func(line string) bool {
		return slices.ContainsFunc(optionalTools, func(tool string) bool {
			return !slices.Contains(offered, tool) && strings.Contains(line, "`"+tool+"`")
		})
	}), "\n")
}
