package email

import (
	"cmp"
	"strings"
)

// vouches reports whether an Authentication-Results header (RFC 8601) is from the
// trusted server and passes exactly this domain. Only a mail's topmost header
// may be given: those below it can be the sender's own.
func vouches(header, authservID, domain string) bool {
	clauses := splitClauses(lower(header))
	if len(clauses) == 0 || len(clauses[0]) == 0 || clauses[0][0] != lower(authservID) || domain == "" {
		return false
	}
	passed := false
	for _, clause := range clauses[1:] {
		if len(clause) == 0 {
			continue
		}
		switch clause[0] {
		case "dmarc=fail":
			return false
		case "dmarc=pass":
			passed = passed || namedDomain(clause, "header.from") == domain
		case "dkim=pass":
			passed = passed || cmp.Or(namedDomain(clause, "header.d"), namedDomain(clause, "header.i")) == domain
		case "spf=pass":
			passed = passed || namedDomain(clause, "smtp.mailfrom") == domain
		}
	}
	return passed
}

func namedDomain(clause []string, property string) string {
	for _, word := range clause {
		if value, found := strings.CutPrefix(word, property+"="); found {
			return domainOf(value)
		}
	}
	return ""
}

// splitClauses returns the words between semicolons, without comments and quotation
// marks. Servers copy the sender's text into both, so it returns nothing for a
// header in which it is unclear where they end.
func splitClauses(header string) [][]string {
	var (
		clauses         = [][]string{nil}
		word            strings.Builder
		depth           int
		quoted, escaped bool
	)
	for _, r := range header + " " {
		switch {
		case escaped:
			escaped = false
			if quoted {
				word.WriteRune(r)
			}
		case r == '\\' && (quoted || depth > 0):
			escaped = true
		case r == '"' && depth > 0, r == ')' && depth == 0 && !quoted:
			return nil
		case r == '"':
			quoted = !quoted
		case quoted:
			word.WriteRune(r)
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth > 0:
		case r == ';' || r == ' ' || r == '\t':
			if last := len(clauses) - 1; word.Len() > 0 {
				clauses[last] = append(clauses[last], word.String())
				word.Reset()
			}
			if r == ';' {
				clauses = append(clauses, nil)
			}
		default:
			word.WriteRune(r)
		}
	}
	if quoted || depth > 0 {
		return nil
	}
	return clauses
}
