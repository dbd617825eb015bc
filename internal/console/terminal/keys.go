package terminal

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// longestInline is the longest paste that goes into the line as if typed.
	longestInline = 1000
)

// keys stands between the terminal and the line editor, which would end a line at
// each newline of a paste. The editor gets a short token in the paste's place.
type keys struct {
	from    *bufio.Reader
	pending string
	began   time.Time
	// pastes holds tokens and their texts in turn. They are kept for lines recalled from the history.
	pastes []string
}

func newKeys(from io.Reader) *keys { return &keys{from: bufio.NewReader(from)} }

// Read gives one byte at a time, so that the editor holds nothing of the next line.
func (k *keys) Read(p []byte) (int, error) {
	for k.pending == "" {
		if _, err := k.from.Peek(1); err != nil {
			return 0, err
		}
		if k.began.IsZero() {
			k.began = time.Now()
		}
		if !k.skip(pasteStart) {
			return k.from.Read(p[:min(1, len(p))])
		}
		var pasted []byte
		for !k.skip(pasteEnd) {
			b, err := k.from.ReadByte()
			if err != nil {
				return 0, err
			}
			pasted = append(pasted, b)
		}
		k.pending = k.standIn(string(pasted))
	}
	n := copy(p, k.pending[:1])
	k.pending = k.pending[n:]
	return n, nil
}

// skip consumes mark if it is next. It waits for no more input than it takes to tell.
func (k *keys) skip(mark string) bool {
	for n := 1; n <= len(mark); n++ {
		if next, _ := k.from.Peek(n); string(next) != mark[:n] {
			return false
		}
	}
	_, _ = k.from.Discard(len(mark))
	return true
}

func (k *keys) standIn(text string) string {
	text = strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	awkward := func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
	if len(text) <= longestInline && !strings.ContainsFunc(text, awkward) {
		return text
	}
	size := fmt.Sprintf("%d bytes", len(text))
	if breaks := strings.Count(text, "\n"); breaks > 0 {
		size = fmt.Sprintf("%d lines", breaks+1)
	}
	token := fmt.Sprintf("[paste %d: %s]", len(k.pastes)/2+1, size)
	k.pastes = append(k.pastes, token, text)
	return token
}

// finish puts the pastes back into what the editor returned.
func (k *keys) finish(typed string) line {
	l := line{text: strings.NewReplacer(k.pastes...).Replace(typed), began: k.began}
	k.began = time.Time{}
	return l
}
