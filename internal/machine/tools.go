package machine

import "encoding/json"

// The tools that run on a machine.
const (
	RunTool       = "run"
	ReadFileTool  = "read_file"
	WriteFileTool = "write_file"
	EditFileTool  = "edit_file"
	GrepTool      = "grep"
	GlobTool      = "glob"
	CheckoutTool  = "checkout"
	DiffTool      = "diff"
	PushTool      = "push"
)

// Spell words a call for a machine's owner. It leaves nothing out.
func Spell(tool string, args []byte) string {
	var fields map[string]json.RawMessage
	var command string
	if json.Unmarshal(args, &fields) != nil || json.Unmarshal(fields["command"], &command) != nil {
		return tool + " " + string(args)
	}
	delete(fields, "command")
	if others, _ := json.Marshal(fields); len(fields) > 0 {
		tool += " " + string(others)
	}
	return tool + "\n" + command
}

// Target picks the machine for a call.
type Target struct {
	Machine string `json:"machine,omitempty" jsonschema:"Another machine than the task's own."`
}

// MachineName is the machine that the call names, if any.
func (t Target) MachineName() string { return t.Machine }

// CheckoutArgs are the arguments of CheckoutTool. The server turns PullRequest,
// and a Repo that it knows, into the call's Git.
type CheckoutArgs struct {
	Repo        string `json:"repo,omitempty" jsonschema:"owner/name, or the name or path of one of the machine's folders."`
	PullRequest int    `json:"pull_request,omitempty" jsonschema:"Start from this pull request's head."`
	Uncommitted bool   `json:"uncommitted,omitempty" jsonschema:"Start from the owner's checkout as it is now, with their uncommitted changes."`
	Target
}

// DiffTool takes a Target and nothing else.
