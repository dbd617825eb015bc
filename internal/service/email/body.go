package email

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/inbucket/html2text"
	"github.com/jhillyerd/enmime/v2"
	"github.com/jhillyerd/enmime/v2/mediatype"
)

// Limits on a mail's structure. The time that enmime takes multiplies with each nested section that is not closed.
const (
	maxMultiparts = 8
	maxBoundary   = 200 // and it never gets past a boundary that is longer than its buffer
	maxDividers   = 10_000
	maxHTML       = 1 << 20
	maxWarnings   = 10
)

func (m *Message) readBody(raw []byte) error {
	envelope, err := readEnvelope(raw)
	if err != nil {
		return err
	}
	for _, problem := range envelope.Errors {
		if problem.Severe || problem.Name == enmime.ErrorCharsetConversion {
			m.Warnings = append(m.Warnings, oneLine(problem.Name+": "+problem.Detail))
		}
	}
	m.Text, m.Quoted = splitQuoted(strings.ToValidUTF8(m.readPart(envelope.Root), "\uFFFD"))
	m.Warnings = m.Warnings[:min(len(m.Warnings), maxWarnings)]
	return nil
}

func readEnvelope(raw []byte) (envelope *enmime.Envelope, err error) {
	defer func() { // one mail must not stop the server
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its MIME structure is malformed: %v", cause)
		}
	}()
	if bytes.Count(raw, []byte("\n--")) > maxDividers {
		return nil, fmt.Errorf("it has over %d lines that may start a part", maxDividers)
	}
	boundaries, asked := map[string]bool{}, 0
	withinLimits := func(header string) (string, map[string]string, []string, error) {
		kind, params, invalid, err := mediatype.Parse(header)
		if boundary := params["boundary"]; len(boundary) > maxBoundary {
			err = fmt.Errorf("a MIME boundary is over %d characters", maxBoundary)
		} else if boundary != "" {
			boundaries[boundary] = true
			asked++
		}
		// Sections can share a boundary. enmime asks twice about each, and twice more about the outermost.
		if len(boundaries) > maxMultiparts || asked > 2*maxMultiparts+2 {
			err = fmt.Errorf("it has over %d multipart sections", maxMultiparts)
		}
		return kind, params, invalid, err
	}
	return enmime.NewParser(
		enmime.SetCustomParseMediaType(withinLimits), enmime.MultipartWOBoundaryAsSinglePart(true),
		enmime.DisableTextConversion(true), enmime.DisableCharacterDetection(true),
	).ReadEnvelope(bytes.NewReader(raw))
}

// readPart returns a part's text, and files whatever else it holds.
func (m *Message) readPart(p *enmime.Part) string {
	if p.ContentType == "" { // enmime then leaves the disposition unread
		disposition, params, _ := mime.ParseMediaType(p.Header.Get("Content-Disposition"))
		p.Disposition, p.FileName = disposition, params["filename"]
	}
	inline := p.Disposition != "attachment" && p.FileName == ""
	switch kind := cmp.Or(p.ContentType, "text/plain"); {
	case p.FirstChild != nil:
		return m.readChildren(p)
	case kind == "text/calendar" || kind == "application/ics" || strings.HasSuffix(lower(p.FileName), ".ics"):
		// Invitations often come twice, inline and as a file.
		if !slices.ContainsFunc(m.Calendars, func(known []byte) bool { return bytes.Equal(known, p.Content) }) {
			m.Calendars = append(m.Calendars, p.Content)
		}
	case inline && kind == "text/plain":
		return string(p.Content)
	case inline && kind == "text/html":
		return m.readHTML(p.Content)
	case strings.HasPrefix(kind, "multipart/") && len(p.Content) == 0:
		m.Warnings = append(m.Warnings, "a multipart section holds no part with its boundary")
	default:
		m.Attachments = append(m.Attachments, Attachment{
			Name: cmp.Or(oneLine(p.FileName), "unnamed"), Type: oneLine(kind), Data: p.Content,
		})
	}
	return ""
}

func (m *Message) readChildren(p *enmime.Part) string {
	var texts []string
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		if text := m.readPart(child); strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimRight(text, "\r\n"))
		}
	}
	if p.ContentType == "multipart/alternative" && len(texts) > 0 {
		return texts[0] // the plainest comes first
	}
	return strings.Join(texts, "\n\n")
}

func (m *Message) readHTML(html []byte) string {
	// Each level of quotation adds a mark to every line, so HTML with many counts for more.
	weight := 1 + bytes.Count(bytes.ToLower(html), []byte("<blockquote"))/50
	size := min(len(html), (maxHTML-m.htmlRead)/weight)
	m.htmlRead += size * weight
	text, err := html2text.FromString(string(html[:size]))
	if err == nil && len(html) > size {
		err = fmt.Errorf("only its first %d KB was read", size>>10)
	}
	if err != nil {
		m.Warnings = append(m.Warnings, "an HTML part is attached whole: "+oneLine(err.Error()))
		m.Attachments = append(m.Attachments, Attachment{Name: "body.html", Type: "text/html", Data: html})
	}
	return text
}
