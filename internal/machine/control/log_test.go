package control

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLogKeepsItsLatestCallsAndDropsTheOldest(t *testing.T) {
	f, err := Open(t.TempDir())
	require.NoError(t, err)
	for i := range 3 {
		if i > 0 { // as a long line would fill it
			require.NoError(t, os.Truncate(f.path(callLog), maxLog))
		}
		require.NoError(t, f.Log(Record{Origin: Origin{Call: fmt.Sprint("job_", i)}, What: "ls"}))
	}
	require.NoError(t, f.Log(Record{Origin: Origin{Call: "job_1"}, Outcome: "exit 0"}))
	records, err := f.History()
	require.NoError(t, err)
	require.Len(t, records, 2)
	assert.Equal(t, "job_1 exit 0 job_2", records[0].Call+" "+records[0].Outcome+" "+records[1].Call)
}

func TestTheServicesLogIsTrimmedWhileItIsOpen(t *testing.T) {
	f, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, f.TrimServiceLog())
	file, err := os.OpenFile(f.path(ServiceLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(2*maxLog))
	for _, word := range []string{"before", "after"} {
		fmt.Fprint(file, word)
		require.NoError(t, f.TrimServiceLog())
	}
	current, _ := os.ReadFile(file.Name())
	earlier, _ := os.ReadFile(file.Name() + older)
	require.Len(t, earlier, maxLog)
	assert.Equal(t, "before after", string(earlier[maxLog-6:])+" "+string(current))
}
