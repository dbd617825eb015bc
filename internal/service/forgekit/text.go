package forgekit

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"superagent/internal/service"
)

const (
	markerStart = "<!-- superagent:"
	// maxBody is GitHub's limit, in characters. The other forges allow more, and are held to the same.
	maxBody = 65536
	// partSize leaves room for a marker, after a team mention has been defused in every four characters.
	partSize = 50000
)

var (
	hidden       = regexp.MustCompile(`(?s)<!--.*?(-->|$)`)
	forgedMarker = regexp.MustCompile(`<(!--\s*superagent:)`)
	teamMention  = regexp.MustCompile(`(\B@|_@|&#0*64;|&#[xX]0*40;|&commat;)([\w-]+\\?/\w)`)
	fenceLine    = regexp.MustCompile("^(```+|~~~+)[^`]*$")
	// dropped is what a forge may remove before it reads a text, or take for the end of a line.
	dropped = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "")
)

// Dialect is what a forge would act on in a text of ours.
type Dialect struct {
	// Limit names maxBody in a refusal, where that is the forge's own.
	Limit string
	// Pings matches a mention that must not ping, as two groups: the @ and the name. Default: a team's.
	Pings *regexp.Regexp
	// Disarm has the last word on each body, if it is set.
	Disarm func(string) string
}

// Visible removes HTML comments, which a model would read and a person would not see.
func Visible(text string) string { return hidden.ReplaceAllString(text, "") }

// Marked reports whether body carries the agent's marker. Anyone can copy one,
// so it is a reason to ignore a post and never a reason to trust it.
func Marked(body string) bool { return strings.HasPrefix(body, markerStart) }

// Marker opens a body, where nothing quoted or left unclosed can imitate or expose it.
func Marker(id string) string { return markerStart + url.QueryEscape(id) + " -->" }

// MarkerOf returns the marker that opens a body, or nothing.
func MarkerOf(body string) string {
	if mark, _, closed := strings.Cut(body, "-->"); closed && Marked(body) {
		return mark + "-->"
	}
	return ""
}

func (d Dialect) seal(mark, text string) string {
	if d.Disarm != nil {
		text = d.Disarm(dropped.Replace(text))
	}
	return mark + "\n" + text
}

// Compose makes a body from a model's text, which has to fit in one piece.
func (d Dialect) Compose(id, text string) (string, error) {
	body := d.seal(Marker(id), d.Defuse(text))
	if over := utf8.RuneCountInString(body) - maxBody; over > 0 {
		return "", Refuse("the body is too long: %s is %d characters, so cut at least %d",
			cmp.Or(d.Limit, "the limit"), maxBody, over)
	}
	return body, nil
}

// Defuse stops text from pinging a team or passing for a marker. Fenced code
// pings nobody and gets copied, so names like @types/node are left alone there.
func (d Dialect) Defuse(text string) string {
	var out strings.Builder
	fence, certain := "", true
	for line := range strings.Lines(forgedMarker.ReplaceAllString(dropped.Replace(text), "&lt;$1")) {
		bare := strings.TrimSpace(line)
		switch opening := fenceLine.FindStringSubmatch(line); {
		case fence != "" && strings.HasPrefix(bare, fence):
			fence, certain = "", certain && strings.TrimRight(line, "\r\n") == fence
		case fence != "":
		case opening != nil:
			fence = opening[1]
		case strings.HasPrefix(bare, "<") || fenceLine.MatchString(bare):
			certain = false // HTML and indented fences change what counts as code
		}
		if fence == "" || !certain {
			for range 2 { // one match may end with the start of the next
				line = cmp.Or(d.Pings, teamMention).ReplaceAllString(line, "$1\u200b$2")
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// bodies lays m out as one comment, or as several when it is too long.
func (d Dialect) bodies(m service.Message) []string {
	var blocks []string
	for _, piece := range split(m.Text, partSize) {
		blocks = append(blocks, d.Defuse(piece))
	}
	for _, a := range m.Attachments {
		blocks = append(blocks, d.details(a, partSize)...)
	}
	parts := blocks[:1:1]
	for _, block := range blocks[1:] {
		// A fence that the text leaves open would turn an attachment inside out.
		if last := &parts[len(parts)-1]; len(*last)+len(block) < partSize && !endsInFence(*last) {
			*last += "\n\n" + block
		} else {
			parts = append(parts, block)
		}
	}
	return parts
}

func endsInFence(text string) bool {
	fence := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if opening := fenceLine.FindStringSubmatch(line); fence == "" && opening != nil {
			fence = opening[1]
		} else if fence != "" && strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
			fence = ""
		}
	}
	return fence != ""
}

// details folds an attachment away, in pieces of up to size, inside fences that it cannot close.
func (d Dialect) details(a service.Attachment, size int) []string {
	name := html.EscapeString(d.Defuse(fmt.Sprintf("%.200s", strings.Join(strings.Fields(a.Name), " "))))
	var blocks []string
	for _, piece := range split(dropped.Replace(a.Text), size) {
		fence := "```"
		for strings.Contains(piece, fence) {
			fence += fence
		}
		if len(piece)+2*len(fence) > partSize+100 {
			blocks = append(blocks, d.details(service.Attachment{Name: a.Name, Text: piece}, len(piece)/2)...)
			continue
		}
		blocks = append(blocks, fmt.Sprintf("<details><summary>%s</summary>\n\n%s\n%s\n%[2]s\n\n</details>",
			name, fence, strings.TrimSuffix(piece, "\n")))
	}
	return blocks
}

// split cuts text into at least one piece of up to size bytes, between lines where it can.
func split(text string, size int) []string {
	var pieces []string
	for len(text) > size {
		end := strings.LastIndexByte(text[:size], '\n') + 1
		if end < size/2 {
			for end = size; end > size-utf8.UTFMax && !utf8.RuneStart(text[end]); {
				end--
			}
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return append(pieces, text)
}

// quoted is text in which a mention addresses nobody.
var quoted = regexp.MustCompile("(?ms)^>>>\\s*$.*?^>>>\\s*$|^ *>.*?$|```.*?```|^~~~.*?^~~~|`[^`\n]*`")

// Spoken is what a body's author says to its readers: nothing hidden, quoted or in code.
func Spoken(body string) string { return quoted.ReplaceAllString(Visible(body), " ") }
