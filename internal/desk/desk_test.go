package desk

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

func TestANewerDataFolderIsRefused(t *testing.T) {
	d, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, save(d.path("format"), format+1))
	_, err = Open(d.dir)
	assert.ErrorContains(t, err, "upgrade")
}

func TestAnAnswerFitsOnlyTheQuestionThatWasRead(t *testing.T) {
	d, err := Open(t.TempDir())
	require.NoError(t, err)
	seen := Ask{Origin{Call: "job_a"}, machine.Question{Action: "ls"}}
	require.NoError(t, d.Put(seen))
	require.NoError(t, d.Put(Ask{seen.Origin, machine.Question{Action: "make deploy"}}))
	_, err = d.Decide(Answer{Code: seen.Code(), Approve: true})
	require.ErrorContains(t, err, "no open question")
	assert.Len(t, d.Unanswered(), 1)
}
