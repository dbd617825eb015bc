package machine

// MergeTool puts a task's work in the owner's checkout.
const MergeTool = "merge"

// CleanTool is the server's own: no model has it. It lets go of an ended task's branch, and clears its folders away.
const CleanTool = "clean"

// The outcomes of CleanTool.
const (
	// Cleared means that no folder is left, and no branch with work of its own.
	Cleared = "cleared"
	// Kept comes with words on what is left, for a person.
	Kept = "kept"
)

// ByOwner is the Approved of a call that the machine's owner made themselves.
const ByOwner = "by the owner's own hand"

// MergeArgs are the arguments of MergeTool.
type MergeArgs struct {
	Into    string `json:"into,omitempty" jsonschema:"The owner's local branch, such as main. By default, the one that you began from."`
	AsEdits bool   `json:"as_edits,omitempty" jsonschema:"Move no branch: make your commits' changes to the owner's files, and leave them uncommitted there."`
	Target
}

// MergeAndPushArgs are the arguments of MergeTool with no forge.
type MergeAndPushArgs struct {
	Push bool `json:"push,omitempty" jsonschema:"Then push that branch, under the same approval. Only if they asked for both."`
	MergeArgs
}

// PushArgs are the arguments of PushTool where work goes through pull requests.
type PushArgs struct {
	WithUncommitted bool `json:"with_uncommitted,omitempty" jsonschema:"Publish the owner's uncommitted changes too. Only if they asked for that."`
	Target
}

// PushToArgs are the arguments of PushTool with no forge.
type PushToArgs struct {
	Branch string `json:"branch,omitempty" jsonschema:"The remote's branch, such as main, if they named one. By default, the one that you merged into, or else your own."`
	PushArgs
}

// CleanArgs are the arguments of CleanTool.
type CleanArgs struct {
	// Force discards what would otherwise be kept.
	Force bool `json:"force,omitempty"`
}
