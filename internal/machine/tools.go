package machine

// The tools that run on a machine.
const (
	RunTool       = "run"
	ReadFileTool  = "read_file"
	WriteFileTool = "write_file"
	EditFileTool  = "edit_file"
	GrepTool      = "grep"
	CheckoutTool  = "checkout"
	DiffTool      = "diff"
	PushTool      = "push"
)

// Target picks the machine for a call.
type Target struct {
	Machine string `json:"machine,omitempty" jsonschema:"Another machine than the task's own."`
}

// MachineName is the machine that the call names, if any.
func (t Target) MachineName() string { return t.Machine }

// ReadFileArgs are the arguments of ReadFileTool.
type ReadFileArgs struct {
	Path  string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Line  int    `json:"line,omitempty" jsonschema:"The first line to read, counting from 1."`
	Lines int    `json:"lines,omitempty" jsonschema:"How many lines to read."`
	Target
}

// WriteFileArgs are the arguments of WriteFileTool.
type WriteFileArgs struct {
	Path    string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Content string `json:"content" jsonschema:"The whole file."`
	Target
}

// EditFileArgs are the arguments of EditFileTool.
type EditFileArgs struct {
	Path string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Old  string `json:"old" jsonschema:"The exact text to replace. It must occur once, unless all is set."`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty" jsonschema:"Replace every occurrence."`
	Target
}

// GrepArgs are the arguments of GrepTool.
type GrepArgs struct {
	Pattern string `json:"pattern" jsonschema:"A regular expression, in RE2 syntax."`
	Path    string `json:"path,omitempty" jsonschema:"A folder or file. Default: the task's folder."`
	Glob    string `json:"glob,omitempty" jsonschema:"Only files whose names match, such as *.go."`
	Target
}

// CheckoutArgs are the arguments of CheckoutTool. The server turns PullRequest,
// and a Repo that it knows, into the call's Git.
type CheckoutArgs struct {
	Repo        string `json:"repo,omitempty" jsonschema:"owner/name, or the name or path of one of the machine's folders."`
	PullRequest int    `json:"pull_request,omitempty" jsonschema:"Start from this pull request's head."`
	Uncommitted bool   `json:"uncommitted,omitempty" jsonschema:"Start from the owner's checkout as it is now, with their uncommitted changes."`
	Target
}

// DiffTool and PushTool take a Target and nothing else.
