package stories

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
)

func TestAnAppIsAskedForAReviewByAMention(t *testing.T) {
	h := prepareHub(t)
	h.set(settings{"github.token": "", "github.app_id": fakegithub.AppID, "github.private_key": h.github.PrivateKey()})
	h.start()
	h.repo.Commit("feature", fakegithub.Files{"word": "one\n"})
	h.repo.OpenPull("ben", "Count", h.repo, "feature")
	h.plan(func(trigger view.Line) toolCalls {
		if !strings.Contains(trigger.Text, "review this") {
			return nil
		}
		return toolCalls{scripted.Use("review", args{"number": 1, "summary": "No doubts."})}
	})
	require.Panics(t, func() { h.repo.RequestReview(1, "ben", fakegithub.AppLogin) }, "GitHub offers no such thing")

	h.repo.Comment(1, "ben", "@superagent review this")
	h.awaitComment(1, "#pullrequestreview-")
	reviews := h.repo.Issue(1).Reviews
	require.Len(t, reviews, 1)
	assert.Equal(t, fakegithub.AppLogin, reviews[0].Author)
}
