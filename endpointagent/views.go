package endpointagent

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/machine"
)

// view is what one of a task's agents has seen of a file.
type view struct {
	// Digest is that of the content that it saw.
	Digest string `json:"digest"`
	// Own is set if it wrote all of that itself. Otherwise it knows the Stretches.
	Own       bool      `json:"own,omitempty"`
	Stretches []stretch `json:"stretches,omitempty"`
}

// stretch is the lines that one call read.
type stretch struct {
	Call  string `json:"call"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// viewOf returns the caller's view of a file, which is empty if it has never looked.
func (t *task) viewOf(call machine.Call, path string) *view {
	if t.Views == nil {
		t.Views = map[string]*view{}
	}
	key := call.Seen.Agent + ":" + path
	t.Views[key] = cmp.Or(t.Views[key], &view{})
	return t.Views[key]
}

func digestOf(content []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(content)) }

func (v *view) read(content []byte, s stretch) {
	if digest := digestOf(content); v.Digest != digest {
		*v = view{Digest: digest}
	}
	v.Stretches = append(v.Stretches, s)
}

// changed follows the agent's own change to a file, all of which it knew or not.
func (v *view) changed(content []byte, knewAll bool) {
	*v = view{Digest: digestOf(content), Own: knewAll}
}

// lacks says why a view is not the whole of a file as it now is. The server has cut some reads before a line.
func (v *view) lacks(d document, cut map[string]int) error {
	if v.Digest != digestOf(d.content) {
		return errors.New("it has changed since you last saw it; read it again, or use edit_file")
	}
	if v.Own {
		return nil
	}
	next := 1
	for _, s := range slices.SortedFunc(slices.Values(v.Stretches),
		func(a, b stretch) int { return a.First - b.First }) {
		if line, found := cut[s.Call]; found {
			s.Last = min(s.Last, line-1)
		}
		if s.First <= next {
			next = max(next, s.Last+1)
		}
	}
	if next <= countLines(d.shown) {
		return fmt.Errorf("you have not seen all of it; read on with line=%d, or use edit_file", next)
	}
	for line := range strings.Lines(d.shown) {
		if len(line) > maxRead {
			return errors.New("it has a line too long to be shown whole; use edit_file")
		}
	}
	return nil
}

// errMask refuses to put a mask where its secret belongs.
var errMask = errors.New(
	machine.Mask + " only stands for a secret that you were not shown, and cannot be written in its " +
		"place. Use edit_file on the text around it, or cp and sed. To write the word itself, " +
		"have a command join two halves")

// checkCommand refuses a command that could not start, or that would put a mask where its secret belongs.
func checkCommand(call machine.Call, args machine.RunArgs) error {
	if call.Seen.Mask && strings.Contains(args.Command, machine.Mask) {
		return errMask
	}
	return args.CheckCommand()
}
