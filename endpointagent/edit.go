package endpointagent

import (
	"errors"
	"fmt"
	"strings"

	"superagent/internal/machine"
	"superagent/internal/redact"
)

// replace makes an exact edit, or says what would make it work, quoting the text only as hide shows it.
func replace(text string, args machine.EditFileArgs, hide func(string) string) (edited string, count int, err error) {
	old, replacement := args.Old, args.New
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
	case count == 0:
		return "", 0, fmt.Errorf("the file does not have that text%s", nearest(hide(text), old))
	case count > 1 && !args.All:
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
			return fmt.Sprintf("; from line %d it has:\n%s", n, excerpt(text, n, strings.Count(old, "\n")+1))
		}
	}
	return "; read it again"
}
