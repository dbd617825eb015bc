package terminal

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// eraseBelow clears the rows of a wrapped line under the cursor, which the editor leaves behind.
const eraseBelow = "\x1b[J"

// screen keeps an editable line under everything that is written to it.
type screen struct {
	fd     int
	saved  *term.State
	out    io.Writer
	keys   *keys
	editor *term.Terminal
}

func openScreen(in *os.File, out io.Writer) (*screen, error) {
	s := &screen{fd: int(in.Fd()), out: out, keys: newKeys(in)}
	var err error
	if s.saved, err = term.MakeRaw(s.fd); err != nil {
		return nil, fmt.Errorf("setting up the terminal: %w", err)
	}
	s.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{s, out}, "> ")
	s.editor.SetBracketedPasteMode(true)
	return s, nil
}

func (s *screen) close() {
	s.editor.SetBracketedPasteMode(false)
	fmt.Fprint(s.out, "\r"+eraseBelow)
	_ = term.Restore(s.fd, s.saved)
}

// Write prints above the input line.
func (s *screen) Write(p []byte) (int, error) {
	s.fit()
	if _, err := s.editor.Write(append([]byte(eraseBelow), p...)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Read feeds the editor.
func (s *screen) Read(p []byte) (int, error) {
	defer s.fit()
	return s.keys.Read(p)
}

// fit follows the window's size without a signal, which not every system has.
func (s *screen) fit() {
	if width, height, err := term.GetSize(s.fd); err == nil && width > 0 {
		_ = s.editor.SetSize(width, height)
	}
}

func (s *screen) read(to *input) {
	for {
		typed, err := s.editor.ReadLine()
		to.put(s.keys.finish(typed), err)
		if err != nil {
			return
		}
	}
}
