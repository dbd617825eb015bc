package worktree

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMergeRequestIsFetchedLikeAPullRequest(t *testing.T) {
	origin, ctx := t.TempDir(), t.Context()
	script := exec.CommandContext(ctx, "sh", "-ec", `git init -q
		git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first
		git update-ref refs/merge-requests/7/head HEAD
		git rev-parse HEAD`)
	script.Dir = origin
	head, err := script.Output()
	require.NoError(t, err)
	repo, err := Clone(ctx, t.TempDir(), "acme/shop", origin)
	require.NoError(t, err)
	remote, err := repo.Connect(ctx, "", nil)
	require.NoError(t, err)

	commit, err := remote.FetchPull(ctx, 7, "refs/fetched")
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(string(head)), commit)
	_, err = remote.FetchPull(ctx, 8, "refs/fetched")
	assert.ErrorContains(t, err, "refs/pull/8/head")
}
