package forgekit

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const (
	noRoom = "[Left out: it does not fit in 1 MB.]\n"
	// summaryRoom is kept for the lines that say what was left out.
	summaryRoom = 1000
)

// File is one that a pull request changes. Its Patch begins with the first hunk.
type File struct {
	Path, OldPath, Status, Patch string
	Added, Removed               int
}

// Counted returns f with the lines of its patch counted.
func (f File) Counted() File {
	f.Added, f.Removed = strings.Count(f.Patch, "\n+"), strings.Count(f.Patch, "\n-")
	return f
}

// JoinPatches names every file, and gives as many whole patches as fit. There are changed files in all.
func JoinPatches(forge string, files []File, changed int) string {
	noPatch := "[Left out: " + forge + " gives no patch for a file that is binary, empty or too large.]\n"
	room := MaxRead - summaryRoom
	for _, file := range files {
		room -= len(fileHeader(file)) + len(noPatch)
	}
	var diff strings.Builder
	leftOut := 0
	for _, file := range files {
		diff.WriteString(fileHeader(file))
		switch patch := file.Patch; {
		case patch == "" && file.Status == "renamed" && file.Added+file.Removed == 0:
		case patch == "":
			diff.WriteString(noPatch)
			leftOut++
		case len(patch) > room:
			diff.WriteString(noRoom)
			leftOut++
		default:
			diff.WriteString(patch + "\n")
			room -= len(patch)
		}
	}
	return diffSummary(forge, len(files), leftOut, changed-len(files)) + diff.String()
}

func diffSummary(forge string, listed, leftOut, unlisted int) string {
	summary := fmt.Sprintf("This diff is too large to read in one piece, so its %d files were read one by one.", listed)
	if leftOut > 0 {
		summary += fmt.Sprintf(` Patches left out: %d, each marked "[Left out".`, leftOut)
	}
	if unlisted > 0 {
		summary += fmt.Sprintf(" Further files, which %s does not list: %d.", forge, unlisted)
	}
	if leftOut > 0 || unlisted > 0 {
		summary += " To see those, check out the pull request and run git diff."
	}
	return summary + "\n\n"
}

func fileHeader(file File) string {
	before := cmp.Or(file.OldPath, file.Path)
	return fmt.Sprintf("diff --git %s %s\n%s, +%d -%d\n", quotePath("a/"+before), quotePath("b/"+file.Path),
		file.Status, file.Added, file.Removed)
}

// quotePath keeps an odd name on one line, as git does.
func quotePath(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
		return quoted
	}
	return path
}
