package endpointagent

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"superagent/internal/machine"
)

// maxUnread is the largest file that can be replaced unread. A command would have shown a larger one cut short.
const maxUnread = 4000

func (a *Agent) planWrite(t *task, args machine.WriteFileArgs) (action, error) {
	return a.planChange(t, args.Path, "write:\n"+args.Content, func(c change) (string, error) {
		before, content, err := c.rewritten(args.Content)
		if err != nil {
			return "", fmt.Errorf("%s was not written: %w", args.Path, err)
		}
		said, err := c.commit(before, content, fmt.Sprintf("Wrote %d bytes.", len(content)))
		if err == nil {
			c.view().changed(content, true)
		}
		return said, err
	})
}

// rewritten returns a file as it is, and its content once it shows as text.
func (c change) rewritten(text string) (d document, content []byte, err error) {
	content, err = loadBytes(c.root, c.place.name, maxFile)
	if errors.Is(err, errAbsent) {
		return d, []byte(text), nil
	}
	if err == nil {
		d, err = c.parse(content, text)
	}
	if errors.Is(err, errBinary) || errors.Is(err, errOutsize) {
		return d, nil, fmt.Errorf("%w; to replace it, remove it first", err)
	}
	if err != nil {
		return d, nil, err
	}
	if err := c.checkSeen(d); err != nil {
		return d, nil, err
	}
	text = endedAs(d.shown, d.asShown(text))
	if hasLineNumbers(text) && !hasLineNumbers(d.shown) {
		return d, nil, errors.New("leave out the line numbers that read_file adds")
	}
	if err := d.checkMasks(d.shown, text); err != nil {
		return d, nil, err
	}
	splices := splicesBetween(d.shown, text)
	for _, s := range splices {
		if unseen := d.unseenIn(s); len(unseen) > 0 {
			return d, nil, fmt.Errorf("line %d would lose what you were shown only as %s or %s; "+
				"use edit_file, on the text around it if it is to stay",
				d.lineAt(unseen[0].from), machine.Mask, undecoded)
		}
	}
	content, err = d.apply(splices)
	return d, content, err
}

// checkSeen refuses to replace what the agent may not know is there.
func (c change) checkSeen(d document) error {
	if v := c.view(); v.Digest != "" {
		return v.lacks(d, c.call.Seen.Cut)
	}
	info, err := c.root.Stat(c.place.name)
	if err != nil {
		return err
	}
	// Whatever a command showed of a small file that has not changed was all of it, and still holds.
	since := cmp.Or(c.task.homeOf(c.place.path()), c.task.home()).Since
	if info.Size() > maxUnread || info.Size() > 0 && info.ModTime().After(since) {
		return errors.New("it exists, and you have not read it; use read_file first, or edit_file")
	}
	return nil
}

// endedAs keeps a last line's break, or its lack of one, which a model cannot see. It does not if
// that is the whole change, or if nothing is left of the line.
func endedAs(before, after string) string {
	was, is := strings.TrimSuffix(before, "\n"), strings.TrimSuffix(after, "\n")
	lastLine := func(text string) []byte { return []byte(text[strings.LastIndexByte(text, '\n')+1:]) }
	head, tail := commonEnds(lastLine(was), lastLine(is))
	kept := head > 0 && bytes.Equal(lastLine(was), lastLine(is))
	edited := head+tail > 0 && countLines(was) == countLines(is)
	if was == is || !kept && !edited {
		return after
	}
	return is + before[len(was):]
}

func hasLineNumbers(text string) bool {
	n := 0
	for line := range strings.Lines(text) {
		n++
		if !strings.HasPrefix(line, numbered(n, "")) {
			return false
		}
	}
	return n > 1
}
