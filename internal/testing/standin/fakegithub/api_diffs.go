package fakegithub

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// GitHub's limits on a whole diff, and on the list of files.
const (
	maxDiffFiles   = 300
	maxDiffLines   = 20_000
	maxListedFiles = 3000
)

func getDiff(c *call) answer {
	diff := c.issue.diff() + "\n"
	switch {
	case len(fileDiffs(diff)) > maxDiffFiles:
		return tooLarge("files", maxDiffFiles)
	case strings.Count(diff, "\n") > maxDiffLines:
		return tooLarge("lines", maxDiffLines)
	}
	c.header.Set("Content-Type", "text/x-diff")
	return answer{http.StatusOK, []byte(diff)}
}

func tooLarge(unit string, limit int) answer {
	return answer{http.StatusNotAcceptable, must(json.Marshal(object{
		"message": fmt.Sprintf("Sorry, the diff exceeded the maximum number of %s (%d).", unit, limit),
		"errors":  []object{{"resource": "PullRequest", "field": "diff", "code": "too_large"}},
	}))}
}

// fileDiffs splits a diff by file.
func fileDiffs(diff string) []string { return strings.Split("\n"+diff, "\ndiff --git ")[1:] }

func listFiles(c *call) answer {
	names := strings.Split(c.issue.diff("--name-only", "-z"), "\x00")
	var list []object
	for i, diff := range fileDiffs(c.issue.diff()) {
		list = append(list, fileJSON(names[i], diff))
	}
	return c.page(list[:min(len(list), maxListedFiles)])
}

// fileJSON has no patch for a file that is binary or too large.
func fileJSON(name, diff string) object {
	header, hunks, isText := strings.Cut(diff, "\n@@")
	added, deleted := strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
	file := object{
		"filename": name, "status": "modified", "additions": added, "deletions": deleted, "changes": added + deleted,
	}
	if strings.Contains(header, "\nnew file") {
		file["status"] = "added"
	}
	if isText && added+deleted <= maxDiffLines {
		file["patch"] = "@@" + hunks
	}
	return file
}
