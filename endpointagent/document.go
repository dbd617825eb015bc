package endpointagent

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"superagent/endpointagent/internal/redact"
	"superagent/internal/machine"
)

// undecoded is shown for bytes that are not UTF-8.
const undecoded = "\uFFFD"

// lfsPointer starts the few lines that git keeps in place of a large file.
const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid "

// byteOrderMarks are how a file says what its encoding is. Without one, its bytes are taken as they are.
var byteOrderMarks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// document is a text file, and what a model is shown of it. A model changes what it was shown,
// and only those changes are carried back, so every other byte stays.
type document struct {
	content  []byte
	bom      string
	encoding encoding.Encoding
	// text is the content, decoded. It differs from shown at the standIns, and nowhere else.
	text, shown string
	standIns    []standIn
}

// standIn is a place where shown[from:to] stands for actual, which ends at text[end].
type standIn struct {
	kind          standInKind
	from, to, end int
	actual        string
}

type standInKind int

const (
	lineBreak standInKind = iota
	secret
	rawBytes
)

// parseDocument masks what secrets finds, if that is set.
func parseDocument(name string, content []byte, secrets func(string) []redact.Span) (document, error) {
	d := document{content: content, encoding: encoding.Nop}
	for bom, e := range byteOrderMarks {
		if bytes.HasPrefix(content, []byte(bom)) {
			d.bom, d.encoding = bom, e
		}
	}
	var err error
	text := content[len(d.bom):]
	if d.encoding != encoding.Nop { // which would only copy it
		text, err = d.encoding.NewDecoder().Bytes(text)
	}
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return document{}, fmt.Errorf("%s is %w", name, errBinary)
	}
	d.text = string(text)
	var spans []redact.Span
	if secrets != nil {
		spans = secrets(d.text)
	}
	d.show(spans)
	return d, nil
}

// show masks the secrets, ends each line with a line feed, and marks the bytes that are not UTF-8.
func (d *document) show(secrets []redact.Span) {
	if len(secrets) == 0 && !strings.Contains(d.text, "\r") && utf8.ValidString(d.text) {
		d.shown = d.text
		return
	}
	var shown strings.Builder
	onlyCR := !strings.Contains(d.text, "\n")
	for at := 0; at < len(d.text); {
		rest := d.text[at:]
		if len(secrets) > 0 {
			rest = d.text[at:secrets[0].From]
		}
		kind, size, standsAs := nextPart(rest, onlyCR)
		if rest == "" {
			kind, size, secrets = secret, secrets[0].To-at, secrets[1:]
			standsAs = machine.Mask + strings.Repeat("\n", strings.Count(d.text[at:at+size], "\n"))
		}
		actual, from := d.text[at:at+size], shown.Len()
		at += size
		if standsAs == "" {
			shown.WriteString(actual)
			continue
		}
		shown.WriteString(standsAs)
		d.standIns = append(d.standIns, standIn{kind: kind, from: from, to: shown.Len(), end: at, actual: actual})
	}
	d.shown = shown.String()
}

// nextPart measures what text starts with, and says what is shown for it, unless that is itself.
func nextPart(text string, onlyCR bool) (kind standInKind, size int, standsAs string) {
	if strings.HasPrefix(text, "\r") {
		if onlyCR {
			return lineBreak, 1, "\n"
		}
		size = len(text) - len(strings.TrimLeft(text, "\r"))
		if strings.HasPrefix(text[size:], "\n") {
			return lineBreak, size + 1, "\n"
		}
		return 0, size, ""
	}
	for size < len(text) {
		r, width := utf8.DecodeRuneInString(text[size:])
		if r != utf8.RuneError || width > 1 {
			if size == 0 {
				return 0, width, ""
			}
			break
		}
		size++
	}
	return rawBytes, size, undecoded
}

func (d document) has(kind standInKind) bool {
	return slices.ContainsFunc(d.standIns, func(s standIn) bool { return s.kind == kind })
}

func (d document) isPointer() bool { return strings.HasPrefix(d.shown, lfsPointer) }

// describe says how a file differs from what is shown of it, where that does not show.
func (d document) describe() string {
	var traits []string
	if d.isPointer() {
		return "[this file is kept in Git LFS, and only its pointer is here]"
	}
	if d.bom != "" && d.encoding == encoding.Nop {
		traits = append(traits, "a byte order mark")
	} else if d.bom != "" {
		traits = append(traits, "UTF-16")
	}
	if d.has(lineBreak) {
		traits = append(traits, "carriage returns that end lines")
	}
	if d.has(rawBytes) {
		traits = append(traits, "bytes that are not UTF-8, shown as "+undecoded)
	}
	if len(traits) == 0 {
		return ""
	}
	return "[your changes keep this file's form: " + strings.Join(traits, "; ") + "]"
}
