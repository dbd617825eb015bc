package endpointagent

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"superagent/internal/machine"
)

// lineNumber is what read_file puts before a line.
var lineNumber = regexp.MustCompile(`^\d+\|`)

func (a *Agent) planEdit(t *task, args machine.EditFileArgs) (action, error) {
	edits, err := args.List()
	if err != nil {
		return action{}, err
	}
	changes := make([]string, len(edits))
	for i, e := range edits {
		changes[i] = fmt.Sprintf("replace (all: %t):\n%s\nwith:\n%s", e.All, e.Old, e.New)
	}
	return a.planChange(t, args.Path, strings.Join(changes, "\nthen "), func(c change) (string, error) {
		content, err := loadBytes(c.root, c.place.name, maxFile)
		if err != nil {
			return "", err
		}
		before, err := c.parse(content, "")
		if err != nil {
			return "", err
		}
		edited, count, err := c.replaceEach(content, edits)
		if err != nil {
			return "", err
		}
		said, err := c.commit(before, edited, fmt.Sprintf("Replaced %d.", count))
		// An edit tells the agent nothing of what others have changed.
		if v := c.view(); err == nil && v.Digest == digestOf(content) {
			v.changed(edited, v.lacks(before, c.call.Seen.Cut) == nil)
		}
		return said, err
	})
}

// replaceEach makes each edit in what the one before it left, and counts the replacements.
func (c change) replaceEach(content []byte, edits []machine.Edit) (edited []byte, total int, err error) {
	for i, e := range edits {
		d, err := c.parse(content, e.Old)
		if err != nil {
			return nil, 0, err
		}
		edited, count, err := replace(d, e)
		if err != nil && len(edits) > 1 {
			err = fmt.Errorf("no edit was made, since edit %d of %d fails after those before it: %w",
				i+1, len(edits), err)
		}
		if err != nil {
			return nil, 0, err
		}
		content, total = edited, total+count
	}
	return content, total, nil
}

// replace makes an exact edit in what is shown of a file, or says what would make it work.
func replace(d document, e machine.Edit) (edited []byte, count int, err error) {
	old := d.asShown(e.Old)
	count = strings.Count(d.shown, old)
	switch {
	case old == "":
		return nil, 0, errors.New("old is empty; use write_file to make a file")
	case count == 0 && lineNumber.MatchString(old):
		return nil, 0, errors.New("the file does not have that text; leave out the line numbers that read_file adds")
	case count == 0:
		return nil, 0, fmt.Errorf("the file does not have that text%s", nearest(d.shown, old))
	case count > 1 && !e.All:
		return nil, 0, fmt.Errorf("that text occurs %d times, first on line %d; include more around it, or set all",
			count, d.lineAt(strings.Index(d.shown, old)))
	}
	if err := d.checkMasks(old, d.asShown(e.New)); err != nil {
		return nil, 0, err
	}
	var splices []splice
	each, at := splicesBetween(old, d.asShown(e.New)), 0
	for range count {
		at += strings.Index(d.shown[at:], old)
		for _, s := range each {
			splices = append(splices, splice{from: at + s.from, to: at + s.to, text: s.text})
		}
		at += len(old)
	}
	edited, err = d.apply(splices)
	return edited, count, err
}

// nearest shows the lines that start as old does, spacing apart.
func nearest(text, old string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	n := 0
	for line := range strings.Lines(text) {
		n++
		if first != "" && strings.Contains(squeeze(line), squeeze(first)) {
			lines, _ := excerpt(text, n, strings.Count(old, "\n")+1, numbered)
			return "; it has:\n" + lines
		}
	}
	return "; read it again"
}
