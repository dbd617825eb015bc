package redact

import (
	"regexp"
	"unicode"
)

// tokens each start with fixed text, which lets the search skip ahead.
var tokens = compile(
	`gh[pousr]_[A-Za-z0-9_.-]{30,}`, `github_pat_\w{30,}`, `glpat-[\w-]{20,}`,
	`xox[abeprs]-[\w-]{10,}`, `xapp-\d-[\w-]{10,}`, `hooks\.slack\.com/services/[\w/]{20,}`,
	`sk-(?:proj|ant|or|svcacct|admin)-[\w-]{20,}`, `sk-[A-Za-z0-9]{32,}`, `sk_live_\w{20,}`, `rk_live_\w{20,}`,
	`AKIA[A-Z0-9]{16}`, `ASIA[A-Z0-9]{16}`, `AIza[\w-]{35}`, `ya29\.[\w-]{30,}`,
	`npm_[A-Za-z0-9]{36}`, `pypi-AgE[\w-]{50,}`, `hf_[A-Za-z0-9]{30,}`,
	`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`,
)

// enclosed have the secret as their group. A key needs no last line, since its text may be cut short.
var enclosed = compile(
	`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----((?:(?:\s|\\[nr])+(?:[A-Z][A-Za-z-]+: [\w ,.-]+|[A-Za-z0-9+/=]+))+)`,
	`://[^\s:/@]*:([^\s/@$%{<][^\s/@]{7,})@`,
)

func compile(patterns ...string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
}

func shaped(text string) (spans []Span) {
	for _, token := range tokens {
		for _, at := range token.FindAllStringIndex(text, -1) {
			if startsWord(text, at[0]) {
				spans = append(spans, Span{at[0], at[1]})
			}
		}
	}
	for _, pattern := range enclosed {
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, Span{at[2], at[3]})
		}
	}
	return spans
}

// startsWord tells "sk-…" from "task-…".
// The letter that ends an escape, as in \n, %3D or a colour, is no part of a word.
func startsWord(text string, at int) bool {
	return at == 0 || !unicode.IsLetter(rune(text[at-1])) || text[at-1] > unicode.MaxASCII ||
		escape.MatchString(text[max(0, at-12):at])
}

var escape = regexp.MustCompile(`(\\[a-z]|%[0-9A-Fa-f]{2}|\[[\d;]*[mK])$`)
