package endpointagent

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/redact"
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
	return a.planChange(t, args.Path, strings.Join(changes, "\nthen "), func(root *os.Root, name string) (string, error) {
		text, err := load(root, name)
		if err != nil {
			return "", err
		}
		edited, count, err := replaceEach(text, edits, a.redactor.Text)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Replaced %d.", count), save(root, name, edited)
	})
}

// replaceEach makes each edit in what the one before it left, and counts the replacements.
func replaceEach(text string, edits []machine.Edit, hide func(string) string) (edited string, total int, err error) {
	for i, e := range edits {
		edited, count, err := replace(text, e, hide)
		if err != nil && len(edits) > 1 {
			err = fmt.Errorf("no edit was made, since edit %d of %d fails after those before it: %w", i+1, len(edits), err)
		}
		if err != nil {
			return "", 0, err
		}
		text, total = edited, total+count
	}
	return text, total, nil
}

// replace makes an exact edit, or says what would make it work, quoting the text only as hide shows it.
func replace(text string, e machine.Edit, hide func(string) string) (edited string, count int, err error) {
	old, replacement := e.Old, e.New
	if strings.Contains(text, "\r\n") && !strings.Contains(old+replacement, "\r") {
		// Models write bare line feeds whatever the file has.
		crlf := strings.NewReplacer("\n", "\r\n")
		if converted := crlf.Replace(old); strings.Contains(text, converted) {
			old, replacement = converted, crlf.Replace(replacement)
		}
	}
	switch count = strings.Count(text, old); {
	case old == "":
		return "", 0, errors.New("old is empty; use write_file to make a file")
	case count == 0 && strings.Contains(old, redact.Mark):
		return "", 0, fmt.Errorf("%s stands for a secret that the file still has; edit around it", redact.Mark)
	case count == 0 && lineNumber.MatchString(old):
		return "", 0, errors.New("the file does not have that text; leave out the line numbers that read_file adds")
	case count == 0:
		return "", 0, fmt.Errorf("the file does not have that text%s", nearest(hide(text), old))
	case count > 1 && !e.All:
		return "", 0, fmt.Errorf("that text occurs %d times, first on line %d; include more around it, or set all",
			count, strings.Count(text[:max(0, strings.Index(text, old))], "\n")+1)
	}
	return strings.ReplaceAll(text, old, replacement), count, nil
}

// nearest shows the lines that start as old does, spacing apart.
func nearest(text, old string) string {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	first, _, _ := strings.Cut(strings.TrimSpace(old), "\n")
	n := 0
	for line := range strings.Lines(text) {
		if n++; first != "" && strings.Contains(squeeze(line), squeeze(first)) {
			return "; it has:\n" + excerpt(text, n, strings.Count(old, "\n")+1, numbered)
		}
	}
	return "; read it again"
}
