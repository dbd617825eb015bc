package terminal

import (
	"bufio"
	"io"
	"strings"
	"sync"
	"time"
)

// line is a message or a command.
type line struct {
	text string
	// began is when its first character arrived. It cannot answer anything shown later.
	began time.Time
}

// input queues lines without limit: a reader that had to wait would date them too late.
type input struct {
	ready chan struct{}
	mu    sync.Mutex
	lines []line
	err   error
}

func newInput() *input { return &input{ready: make(chan struct{}, 1)} }

// put adds a line and, if err is not nil, ends the input.
func (in *input) put(l line, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lines, in.err = append(in.lines, l), err
	select {
	case in.ready <- struct{}{}:
	default:
	}
}

func (in *input) take() ([]line, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	lines := in.lines
	in.lines = nil
	return lines, in.err
}

func readPipe(from io.Reader, to *input) {
	r := bufio.NewReader(from)
	for {
		if _, err := r.Peek(1); err != nil {
			to.put(line{}, err)
			return
		}
		began := time.Now()
		text, err := r.ReadString('\n')
		to.put(line{text: strings.TrimRight(text, "\r\n"), began: began}, err)
		if err != nil {
			return
		}
	}
}
