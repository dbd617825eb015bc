package terminal

import (
	"regexp"
	"strings"
	"unicode"
)

// colour is common in logs, and would leave litter if only its escape were dropped.
var colour = regexp.MustCompile(`\x1b\[[0-9;]*[mK]`)

// clean leaves nothing that a terminal would obey, except newlines and tabs.
func clean(text string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return -1
		}
		return r
	}, colour.ReplaceAllString(text, "")), "\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }
