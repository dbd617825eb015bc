package endpointagent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

func TestNothingChangesBeforeTheInstructionsForItsPlaceAreRead(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, `mkdir lib; echo top-rule > AGENTS.md; echo lib-rule > lib/AGENTS.md`)
	r := newRig(t, openOn(checkout))
	held := r.use(machine.RunTool, args{"command": "touch ran"})
	assert.Equal(t, "not run", held.Outcome)
	assert.Contains(t, held.Guide, "top-rule")
	assert.True(t, held.Instructs)
	assert.NoFileExists(t, filepath.Join(held.Folder, "ran"))
	r.run("touch ran")

	write := args{"path": "lib/new", "content": "x"}
	assert.Contains(t, r.use(machine.WriteFileTool, write).Guide, "lib-rule")
	assert.NoFileExists(t, filepath.Join(held.Folder, "lib/new"))
	r.ok(machine.WriteFileTool, write)
}

func TestAFolderThatServedOnlyForTheGuideMakesWayForACheckout(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, `echo top-rule > AGENTS.md`)
	sh(t, checkout, "echo mine > draft")
	r := newRig(t, openOn(checkout))
	first := r.use(machine.GuideTool, args{})
	require.Contains(t, first.Guide, "top-rule")
	moved := r.use(machine.CheckoutTool, args{"uncommitted": true})
	assert.Equal(t, first.Folder, moved.Folder)
	assert.False(t, moved.Instructs, "it has had the same instructions")
	assert.Contains(t, moved.Guide, "Branch: superagent/task_a\n")
	assert.Equal(t, "mine", r.run("cat draft"))
}
