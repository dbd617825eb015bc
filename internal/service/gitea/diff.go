package gitea

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"superagent/internal/service/forgekit"
)

// maxDiff is how much of a diff is read.
const maxDiff = 32 << 20

var (
	fileStart = regexp.MustCompile(`(?m)^diff --git `)
	// newName is the second of the two on a file's first line. It is a guess if the first holds " b/".
	newName = regexp.MustCompile(` ("b/.*"|b/.*)`)
	renamed = regexp.MustCompile(`(?m)^rename from (.*)\nrename to (.*)`)
)

// ReadDiff returns a pull request's unified diff. If that is too large, it begins with what was left out.
func (c *client) ReadDiff(ctx context.Context, repo string, number int) (string, error) {
	diff, err := c.diff(ctx, repo, number)
	if len(diff) > forgekit.MaxRead {
		files, caveat := filesOf(diff), ""
		if len(diff) == maxDiff && len(files) > 0 {
			files[len(files)-1].Patch, caveat = "", "Only the files in the first 32 MB are named. "
		}
		diff = caveat + forgekit.JoinPatches("Gitea", files, len(files))
	}
	return forgekit.Clip(diff), err
}

func (c *client) diff(ctx context.Context, repo string, number int) (string, error) {
	what := fmt.Sprintf("read the diff of %s#%d", repo, number)
	body, err := c.Open(ctx, fmt.Sprintf("/api/v1/repos/%s/pulls/%d.diff", repo, number))
	if err != nil {
		return "", forgekit.Failure(what, err)
	}
	defer body.Close()
	diff, err := io.ReadAll(io.LimitReader(body, maxDiff))
	return string(diff), forgekit.Failure(what, err)
}

// filesOf takes a diff apart, since Gitea lists a pull request's files without their patches.
func filesOf(diff string) (files []forgekit.File) {
	for _, part := range fileStart.Split(diff, -1)[1:] {
		header, hunks, changed := strings.Cut(part, "\n@@ ")
		file := forgekit.File{Path: strings.TrimPrefix(unquote(newName.FindString(header)), "b/"), Status: "modified"}
		if changed {
			file.Patch = "@@ " + strings.TrimSuffix(hunks, "\n")
		}
		switch names := renamed.FindStringSubmatch(header); {
		case names != nil:
			file.OldPath, file.Path, file.Status = unquote(names[1]), unquote(names[2]), "renamed"
		case strings.Contains(header, "\nnew file mode "):
			file.Status = "added"
		case strings.Contains(header, "\ndeleted file mode "):
			file.Status = "removed"
		}
		files = append(files, file.Counted())
	}
	return files
}

// unquote reads a name as git writes it.
func unquote(name string) string {
	name = strings.TrimSpace(name)
	plain, _ := strconv.Unquote(name)
	return cmp.Or(plain, name)
}
