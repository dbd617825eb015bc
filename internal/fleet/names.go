package fleet

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"superagent/internal/machine"
	"superagent/internal/work"
)

const maxName = 63

var (
	machineName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)
	notInWord   = regexp.MustCompile(`[^\pL\pM\pN]+`)
)

// fold gives text one spelling, in any script, with nothing in it that cannot be seen.
func fold(text string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text)))
}

// slug keeps the words of text, with dashes between them.
func slug(text string) string { return strings.Trim(notInWord.ReplaceAllString(fold(text), "-"), "-") }

func isName(name string) bool {
	return machineName.MatchString(name) && fold(name) == name && utf8.RuneCountInString(name) <= maxName
}

func isReserved(name string) bool {
	return name == machine.Local || strings.HasPrefix(name, work.OnDemand)
}
