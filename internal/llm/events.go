package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
)

// keepAliveEvent starts what the Responses protocol sends in place of a keep-alive line.
const keepAliveEvent = `{"type":"keepalive"`

// events rewrites a response body as the plainest of streams, one data line for
// each event. The library's reader needs that: it gives up on keep-alive lines,
// loses an unterminated last line, and cannot read a plain JSON answer.
type events struct {
	io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer
	started bool
}

func newEvents(body io.ReadCloser) *events {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, math.MaxInt) // the watch ends a line that is too long
	return &events{Closer: body, lines: lines}
}

func (e *events) Read(p []byte) (int, error) {
	if e.pending.Len() == 0 {
		data, err := e.next()
		if err != nil {
			return 0, err
		}
		e.started = true
		e.pending.WriteString("data: ")
		if rest, ok := bytes.CutPrefix(data, []byte("{")); ok {
			// The library swallows an event that starts with exactly {"error":
			e.pending.WriteString("{ ")
			data = rest
		}
		e.pending.Write(data)
		e.pending.WriteByte('\n')
	}
	return e.pending.Read(p)
}

func (e *events) next() ([]byte, error) {
	for e.lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff")))
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "", "event", "id", "retry":
		case "data":
			if len(value) > 0 && !bytes.HasPrefix(value, []byte(keepAliveEvent)) {
				return value, nil
			}
		case "error": // llama.cpp's own field.
			return nil, readProblem(0, nil, value)
		default:
			if !e.started || line[0] == '{' {
				return e.whole(line)
			}
		}
	}
	return nil, cmp.Or(e.lines.Err(), io.EOF)
}

// whole reads the rest of a body that turned out not to be a stream.
func (e *events) whole(first []byte) ([]byte, error) {
	body := bytes.Clone(first)
	for e.lines.Scan() {
		body = append(append(body, ' '), e.lines.Bytes()...)
	}
	var answer struct{ Choices, Output, Error json.RawMessage }
	if json.Unmarshal(body, &answer) == nil &&
		(present(answer.Choices) || present(answer.Output) || present(answer.Error)) {
		return body, nil
	}
	if err := e.lines.Err(); err != nil {
		return nil, err
	}
	if json.Valid(body) {
		return nil, readProblem(0, nil, body)
	}
	return nil, &Error{Fault: Transient, Cause: causeGarbled, Detail: string(body)}
}
