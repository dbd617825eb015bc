package forgekit

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"superagent/internal/service"
)

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)\S* \+(\d+)(?:,(\d+))? @@`)

// Misplaced refuses a review whose comments lie outside the diff, and names them.
func Misplaced(files []File, comments []service.Comment) error {
	patches := map[string]string{}
	for _, file := range files {
		patches[file.Path] = file.Patch
	}
	var problems []string
	for _, comment := range comments {
		var spans []string
		inside := false
		for _, hunk := range hunkHeader.FindAllStringSubmatch(patches[comment.Path], -1) {
			first, _ := strconv.Atoi(hunk[2])
			if count, _ := strconv.Atoi(cmp.Or(hunk[3], "1")); count > 0 {
				inside = inside || first <= comment.Line && comment.Line < first+count
				spans = append(spans, fmt.Sprintf("%d-%d", first, first+count-1))
			}
		}
		if !inside {
			problems = append(problems, fmt.Sprintf("%s:%d is outside the diff (its lines in that file: %s)",
				comment.Path, comment.Line, cmp.Or(strings.Join(spans, ", "), "none")))
		}
	}
	if problems == nil {
		return nil
	}
	return Refuse("nothing was posted: %s; move each such comment, or put it in the review's body",
		strings.Join(problems, "; "))
}

// Locate finds a line, numbered as it is after the change. It returns the number that the line had before,
// which is zero for an added one, and the patch as far as that line, which is empty if it is not there.
func (f File) Locate(line int) (old int, upTo string) {
	next, read := 0, 0
	for text := range strings.Lines(f.Patch) {
		read += len(text)
		switch hunk := hunkHeader.FindStringSubmatch(text); {
		case hunk != nil:
			old, _ = strconv.Atoi(hunk[1])
			next, _ = strconv.Atoi(hunk[2])
		case text[0] == '-':
			old++
		case text[0] == '+' && next == line:
			return 0, f.Patch[:read]
		case text[0] == '+':
			next++
		case text[0] == ' ' && next == line:
			return old, f.Patch[:read]
		case text[0] == ' ':
			old, next = old+1, next+1
		}
	}
	return 0, ""
}
