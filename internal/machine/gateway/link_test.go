package gateway

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/internal/testing/teststore"
)

func TestADocumentThatIsHandedBackIsReadToItsEndOrMarkedPartial(t *testing.T) {
	link := Link{Machine: "laptop", Store: teststore.Open(t)}
	read := func(tool string, document []byte) machine.Reading {
		call := store.Call{ID: store.NewID(store.CallPrefix), Machine: "laptop", Tool: tool, State: store.Starting}
		require.NoError(t, link.Store.Do(t.Context(), func(tx *store.Tx) {
			call.Agent = tx.Tasks.Add(store.Task{}).ID
			tx.Calls.Add(call)
		}))
		reading, err := link.Read(t.Context(), call.ID, machine.File{Name: "notes.docx", Data: document})
		require.NoError(t, err)
		return reading
	}
	ofMegabytes := func(n int) []byte {
		return testkit.Word(t, strings.Repeat("<p><t>"+strings.Repeat("a", 1<<10)+"</t></p>", n<<10)+"<p><t>end</t></p>")
	}

	whole := read(machine.SendFileTool, ofMegabytes(2))
	assert.True(t, strings.HasSuffix(whole.Text, "\nend"))
	assert.Empty(t, whole.Partial)
	assert.Contains(t, read(machine.ReadFileTool, ofMegabytes(2)).Partial, "over the limit of 1 MB")
	assert.Contains(t, read(machine.SendFileTool, ofMegabytes(11)).Partial, "over the limit of 10 MB")
	assert.Contains(t, read(machine.SendFileTool, testkit.WordBomb(t)).Partial, "too large once")

	damaged := read(machine.SendFileTool, []byte("PK\x03\x04"))
	assert.Equal(t, machine.Reading{Unread: "it is damaged"}, damaged, "nobody else can read it either")
}
