package endpointagent

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"superagent/internal/machine"
)

var carriageReturn = regexp.MustCompile(`\r+\n`)

// asShown gives a model's text the line breaks that the model was shown.
func (d document) asShown(text string) string {
	if d.bom != "" {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	if !d.has(lineBreak) {
		return text
	}
	text = carriageReturn.ReplaceAllString(text, "\n")
	if !strings.Contains(d.text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

// checkMasks refuses a change to several lines with secrets. All masks look alike, so it could mix the secrets up.
func (d document) checkMasks(before, after string) error {
	changesSeveral := maskedOnlyIn(before, after) > 1 && maskedOnlyIn(after, before) > 0
	if d.has(secret) && (changesSeveral || dropsATwin(before, after)) {
		return fmt.Errorf("it is unclear which secret each %s stands for; use edit_file, "+
			"with an edit for each such line", machine.Mask)
	}
	return nil
}

// dropsATwin reports whether after keeps some, but not all, of the masked lines that look the same in before.
func dropsATwin(before, after string) bool {
	count := func(text string) map[string]int {
		counts := map[string]int{}
		for line := range strings.Lines(text) {
			if strings.Contains(line, machine.Mask) {
				counts[strings.TrimSpace(line)]++
			}
		}
		return counts
	}
	had := count(before)
	for line, left := range count(after) {
		if left < had[line] {
			return true
		}
	}
	return false
}

// maskedOnlyIn counts the lines with a mask that text has and other lacks.
func maskedOnlyIn(text, other string) (count int) {
	others := slices.Sorted(strings.Lines(other))
	for line := range strings.Lines(text) {
		if _, shared := slices.BinarySearch(others, line); !shared && strings.Contains(line, machine.Mask) {
			count++
		}
	}
	return count
}

// after returns the stand-ins that end after an offset in shown.
func (d document) after(offset int) []standIn {
	return d.standIns[sort.Search(len(d.standIns), func(i int) bool { return d.standIns[i].to > offset }):]
}

// inText turns an offset in shown, which is not inside a stand-in, into one in text.
func (d document) inText(offset int) int {
	passed := len(d.standIns) - len(d.after(offset))
	if passed == 0 {
		return offset
	}
	last := d.standIns[passed-1]
	return last.end + offset - last.to
}

// unseenIn returns the secrets and raw bytes that a splice would remove, or cut into.
func (d document) unseenIn(s splice) (unseen []standIn) {
	for _, in := range d.after(s.from) {
		if in.from >= s.to {
			break
		}
		if in.kind != lineBreak {
			unseen = append(unseen, in)
		}
	}
	return unseen
}

func (d document) lineAt(offset int) int { return strings.Count(d.shown[:offset], "\n") + 1 }

// breakAt returns the line break that suits new lines at an offset: that line's own, or else the file's last.
func (d document) breakAt(offset int) string {
	at := strings.LastIndexByte(d.shown, '\n')
	if next := strings.IndexByte(d.shown[offset:], '\n'); next >= 0 {
		at = offset + next
	}
	later := d.after(at)
	switch {
	case at < 0 || len(later) == 0 || later[0].from > at:
		return "\n"
	case later[0].kind == lineBreak:
		return later[0].actual
	case strings.Contains(later[0].actual, "\r\n"): // a secret of several lines
		return "\r\n"
	}
	return "\n"
}

// apply returns the file's content with some changes, in order, to what was shown.
func (d document) apply(splices []splice) ([]byte, error) {
	if again, err := d.encode(d.text); err != nil || !bytes.Equal(again, d.content) {
		return nil,
			errors.New("the file is damaged UTF-16, which a change here would alter elsewhere too; use a command")
	}
	if d.isPointer() {
		return nil, errors.New("the file is kept in Git LFS, and only its pointer is here")
	}
	var text strings.Builder
	done, foreign := 0, d.has(rawBytes)
	for _, s := range splices {
		if slices.ContainsFunc(d.unseenIn(s), func(in standIn) bool { return in.from < s.from || in.to > s.to }) {
			return nil,
				fmt.Errorf("the change on line %d cuts into %s, which with any empty lines after it stands for "+
					"a secret; use edit_file on the text around it", d.lineAt(s.from), machine.Mask)
		}
		if foreign && !isASCII(s.text) {
			return nil, fmt.Errorf("the file is not UTF-8, so only ASCII can be put in it, and the change on line %d "+
				"has more; use edit_file on the text around each %s, or a command such as iconv",
				d.lineAt(s.from), undecoded)
		}
		text.WriteString(d.text[done:d.inText(s.from)])
		if strings.Contains(s.text, "\n") {
			s.text = strings.ReplaceAll(s.text, "\n", d.breakAt(s.from))
		}
		text.WriteString(s.text)
		done = d.inText(s.to)
	}
	return d.encode(text.String() + d.text[done:])
}

func (d document) encode(text string) ([]byte, error) {
	encoded, err := d.encoding.NewEncoder().String(text)
	return []byte(d.bom + encoded), err
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
