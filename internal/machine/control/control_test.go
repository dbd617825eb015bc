package control

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

func TestANewerDataFolderIsRefused(t *testing.T) {
	f, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, save(f.path("format"), format+1))
	_, err = Open(f.dir)
	assert.ErrorContains(t, err, "upgrade")
}

func TestAnAnswerFitsOnlyTheQuestionThatWasRead(t *testing.T) {
	f, err := Open(t.TempDir())
	require.NoError(t, err)
	seen := Ask{Origin{Call: "job_a"}, machine.Question{Action: "ls"}}
	require.NoError(t, f.Put(seen))
	require.NoError(t, f.Put(Ask{seen.Origin, machine.Question{Action: "make deploy"}}))
	_, err = f.Decide(Answer{Code: seen.Code(), Approve: true})
	require.ErrorContains(t, err, "no open question")
	assert.Len(t, f.Unanswered(), 1)
}
