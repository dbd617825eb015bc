// Package terms splits text into what search matches, the same way for both databases.
package terms

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

const (
	maxTerms = 5000
	maxWord  = 100
)

// OfText returns a text's distinct terms: its words, stemmed, and for scripts
// that are written without spaces, each character and each pair.
func OfText(text string) []string { return split(text, true) }

// OfQuery returns the terms that a text must have in order to match a query.
func OfQuery(query string) []string {
	all := split(query, false)
	if telling := slices.DeleteFunc(slices.Clone(all), english.IsStopWord); len(telling) > 0 {
		return telling
	}
	return all
}

func split(text string, singles bool) (terms []string) {
	seen := map[string]bool{}
	add := func(term string) {
		if !seen[term] && len(term) <= maxWord && len(terms) < maxTerms {
			seen[term], terms = true, append(terms, term)
		}
	}
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	for field := range strings.FieldsFuncSeq(strings.ToLower(norm.NFKC.String(text)), isGap) {
		for rest := []rune(field); len(rest) > 0; {
			end := slices.IndexFunc(rest, func(r rune) bool { return unspaced(r) != unspaced(rest[0]) })
			if end < 0 {
				end = len(rest)
			}
			run := rest[:end]
			rest = rest[end:]
			if !unspaced(run[0]) {
				add(english.Stem(string(run), false))
				continue
			}
			for i := range run {
				if singles || len(run) == 1 {
					add(string(run[i]))
				}
				if i > 0 {
					add(string(run[i-1 : i+1]))
				}
			}
		}
	}
	return terms
}

func unspaced(r rune) bool {
	return r == 'ー' || r > unicode.MaxLatin1 &&
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
