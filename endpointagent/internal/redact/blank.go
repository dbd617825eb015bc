package redact

import (
	"errors"
	"io"
	"strings"
)

// Blank puts stars over the known values and leaves all else, so data keeps its length and its own tokens.
func (r Redactor) Blank(text string) string {
	for _, form := range r.forms {
		text = strings.ReplaceAll(text, form, strings.Repeat("*", len(form)))
	}
	return text
}

// Blanking is Blank for a stream. It holds back only what may yet turn out to start a value.
func (r Redactor) Blanking(source io.Reader) io.Reader {
	return &blanking{redactor: r, source: source}
}

type blanking struct {
	redactor    Redactor
	source      io.Reader
	ready, held string
	err         error
}

func (b *blanking) Read(p []byte) (int, error) {
	for b.ready == "" && b.err == nil && len(p) > 0 {
		var n int
		n, b.err = b.source.Read(p)
		text := b.redactor.Blank(b.held + string(p[:n]))
		settled := len(text)
		if !errors.Is(b.err, io.EOF) {
			settled -= b.redactor.begun(text)
		}
		b.ready, b.held = text[:settled], text[settled:]
	}
	if b.ready == "" {
		return 0, b.err
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}
