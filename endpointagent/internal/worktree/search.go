package worktree

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// searchChunk is how much of an object is in memory at once.
const searchChunk = 1 << 20

// Search looks through all that a push of tip would send beyond others: every version of every file, names and
// messages. It names the first object in which match finds something, which may be up to longest bytes.
func (r Repo) Search(
	ctx context.Context, match func(string) bool, longest int, tip string, others ...string,
) (found string, err error) {
	span := slices.Concat([]string{"rev-list", "--objects", "--ignore-missing", tip, "--not"}, others, []string{"--"})
	g := r.git()
	if g.stdin, err = g.run(ctx, span...); err != nil || g.stdin == "" {
		return "", err
	}
	if len(g.stdin) >= maxOutput-1 {
		return "", errors.New("there are too many objects to look through for secrets")
	}
	objects, contents := io.Pipe()
	defer objects.Close()
	g.stdin, g.stdout = g.stdin+"\n", contents
	go func() { contents.CloseWithError(g.do(ctx, "cat-file", "--batch=%(objectsize) %(objectname) %(rest)")) }()
	for reader := bufio.NewReader(objects); ; {
		header, err := reader.ReadString('\n')
		if err == io.EOF { //nolint:errorlint // only the pipe's own end means that git succeeded
			return "", nil
		}
		digits, object, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
		size, sizeErr := strconv.Atoi(digits)
		if err = cmp.Or(err, sizeErr); err != nil {
			return "", fmt.Errorf("reading the commits: %w", err)
		}
		has, err := matchIn(reader, size+len("\n"), match, longest)
		if has || err != nil {
			id, path, _ := strings.Cut(object, " ")
			return cmp.Or(path, fmt.Sprintf("the message or a file's name in %.12s", id)), err
		}
	}
}

func matchIn(r io.Reader, size int, match func(string) bool, overlap int) (bool, error) {
	for window := ""; size > 0; {
		chunk := make([]byte, min(size, searchChunk))
		if _, err := io.ReadFull(r, chunk); err != nil {
			return false, err
		}
		size, window = size-len(chunk), window[max(0, len(window)-overlap):]+string(chunk)
		if match(window) {
			return true, nil
		}
	}
	return false, nil
}
