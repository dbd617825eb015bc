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
	for _, ask := range []Ask{seen, {seen.Origin, machine.Question{Action: "make deploy"}}} {
		isNew, err := f.Put(ask)
		require.NoError(t, err)
		assert.True(t, isNew)
	}
	_, err = f.Decide(seen.Code(), machine.Once)
	require.ErrorContains(t, err, "no open question")
	assert.Len(t, f.Unanswered(), 1)
}

func TestAQuestionThatIsRepeatedKeepsItsAnswerAndSendsItAgain(t *testing.T) {
	f, err := Open(t.TempDir())
	require.NoError(t, err)
	ask := Ask{Origin{Call: "job_a"}, machine.Question{Action: "ls"}}
	_, err = f.Put(ask)
	require.NoError(t, err)
	_, err = f.Decide(ask.Code(), machine.ForTask)
	require.ErrorContains(t, err, "only a host, a person or a branch")
	require.NoError(t, f.SetAnswer("job_a", Answer{Code: ask.Code(), Approve: true, Sent: true}))

	isNew, err := f.Put(ask)
	require.NoError(t, err)
	assert.False(t, isNew)
	_, answer := f.Find("job_a")
	assert.Equal(t, &Answer{Code: ask.Code(), Approve: true}, answer)
}
