package email

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// divider is a line such as "----- Original Message -----", in the languages that share the word.
	divider = regexp.MustCompile(`(?i)^(-{2,} ` +
		`?[^-]*(message|nachricht|mensaje|messaggio|mensagem|bericht|сообщение)[^-]*-{2,}|begin forwarded ` +
		`message:)\s*$`)
	// Outlook quotes with no marks, under a copy of the header.
	copiedFrom = regexp.MustCompile(`^\*?(From|Von|De|Da|Van|От) ?:`)
	copiedDate = regexp.MustCompile(
		`^\*?(Sent|Date|Gesendet|Datum|Envoyé|Enviado( el)?|Inviato|Verzonden|Отправлено)[ \x{A0}]?:`)
	// attribution is a line such as "On 2 April, Ada wrote:".
	attribution = regexp.MustCompile(`(@.*>.*|\d:\d\d.*|wrote|écrit|schrieb.*|escribió)[ \x{A0}]?:\s*$`)
)

// splitQuoted parts what a sender wrote from the history. Quotes between
// answers stay in the text with their marks, as the answers need them.
func splitQuoted(body string) (text, quoted string) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(body), "\n")
	cut := historyStart(lines)
	lines, history := lines[:cut], lines[cut:]

	end := len(lines)
	for end > 0 && !isQuote(lines[end-1]) {
		end--
	}
	start := end
	for i := end - 1; i >= 0 && (isQuote(lines[i]) || isBlank(lines[i])); i-- {
		if isQuote(lines[i]) {
			start = i
		}
	}
	introduced := attributionStart(lines[:start])
	last := join(lines[end:]) == ""
	only := introduced < start && !slices.ContainsFunc(lines[:start], isQuote)
	if end > 0 && (last || only) {
		history = slices.Concat(lines[introduced:end], history)
		lines = slices.Concat(lines[:introduced], lines[end:])
	}
	return join(lines), join(history)
}

func historyStart(lines []string) int {
	for i, line := range lines {
		if divider.MatchString(line) || (copiedFrom.MatchString(line) &&
			slices.ContainsFunc(lines[i:min(i+3, len(lines))], copiedDate.MatchString)) {
			if i > 0 && strings.HasPrefix(lines[i-1], "_____") {
				return i - 1
			}
			return i
		}
	}
	return len(lines)
}

// attributionStart finds the attribution that ends lines, or returns their number.
func attributionStart(lines []string) int {
	i := len(lines) - 1
	for i >= 0 && isBlank(lines[i]) {
		i--
	}
	if i < 0 || !attribution.MatchString(lines[i]) {
		return len(lines)
	}
	if i > 0 && !strings.HasPrefix(lines[i], "On ") {
		if above := strings.TrimSpace(lines[i-1]); strings.HasSuffix(above, "<") || strings.HasPrefix(above, "On ") {
			return i - 1 // it was wrapped
		}
	}
	return i
}

func isQuote(line string) bool   { return strings.HasPrefix(line, ">") }
func isBlank(line string) bool   { return strings.TrimSpace(line) == "" }
func join(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }
