package gitlab

import (
	"regexp"
	"strings"

	"superagent/internal/service/forgekit"
)

var (
	// command is a line that GitLab may take for a quick action: a slash and one word, which a path is not.
	// It names no action, since each release adds some.
	command = regexp.MustCompile(`(?m)^([^\S\n]*/)(\pL[^\s/]*(?:[^\S\n]|$))`)
	// issueNumber is an issue as a model knows it, which GitLab would not link.
	issueNumber = regexp.MustCompile(`#1(\d{6})\b`)
)

// dialect defuses every mention, since a whole group's looks like a person's.
var dialect = forgekit.Dialect{
	Pings:  regexp.MustCompile(`(\B@|_@|&#0*64;|&#[xX]0*40;|&commat;)([\w\\&])`),
	Disarm: disarm,
}

// disarm puts a space of no width into each quick action. It does so in code too, since GitLab's versions
// disagree with Markdown, and with each other, on where code ends.
func disarm(text string) string { return command.ReplaceAllString(text, "$1\u200b$2") }

// relink gives issues their own numbers back, in a model's words.
func relink(text string) string {
	return issueNumber.ReplaceAllStringFunc(text, func(number string) string {
		if own := strings.TrimLeft(number[2:], "0"); own != "" {
			return "#" + own
		}
		return number
	})
}

// compose makes a description or a comment of a review.
func compose(id, text string) (string, error) { return dialect.Compose(id, relink(text)) }

// title is one line. GitLab pings from it too.
func title(text string) string {
	return dialect.Defuse(relink(strings.Join(strings.Fields(text), " ")))
}
