package machine

import "errors"

// MaxImage is the largest picture that is read. In base64 it is under the 5 MB that Anthropic takes.
const MaxImage = 3_700_000

// Image is a picture that a machine has read.
type Image struct {
	MimeType string `json:"mime_type"`
	Data     []byte `json:"data"`
}

// ReadFileArgs are the arguments of ReadFileTool.
type ReadFileArgs struct {
	Path  string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Line  int    `json:"line,omitempty" jsonschema:"The first line to read, counting from 1."`
	Lines int    `json:"lines,omitempty" jsonschema:"How many lines to read. Default: 2000, which is most files whole."`
	Target
}

// WriteFileArgs are the arguments of WriteFileTool.
type WriteFileArgs struct {
	Path    string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Content string `json:"content" jsonschema:"The whole file."`
	Target
}

// EditFileArgs are the arguments of EditFileTool: one edit, or a list of them.
type EditFileArgs struct {
	Path string `json:"path" jsonschema:"Relative to the task's folder, or absolute."`
	Old  string `json:"old,omitempty" jsonschema:"The exact text to replace. It must occur once, unless all is set."`
	// New is a pointer so that leaving it out deletes nothing.
	New   *string `json:"new,omitempty"`
	All   bool    `json:"all,omitempty" jsonschema:"Replace every occurrence."`
	Edits []Edit  `json:"edits,omitempty" jsonschema:"Several edits, in place of old, new and all."`
	Target
}

// Edit is one replacement of exact text.
type Edit struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}

// List returns the edits, in whichever form they were given.
func (a EditFileArgs) List() ([]Edit, error) {
	switch {
	case len(a.Edits) > 0 && (a.Old != "" || a.All || a.New != nil && *a.New != ""):
		return nil, errors.New("give either edits, or old, new and all, but not both")
	case len(a.Edits) > 0:
		return a.Edits, nil
	case a.New == nil:
		return nil, errors.New("give old and new, or edits; an empty new deletes the text")
	}
	return []Edit{{Old: a.Old, New: *a.New, All: a.All}}, nil
}

// GrepArgs are the arguments of GrepTool.
type GrepArgs struct {
	Pattern    string `json:"pattern" jsonschema:"A regular expression, in RE2 syntax, matched against each line."`
	Path       string `json:"path,omitempty" jsonschema:"A folder or file. Default: the task's folder."`
	Glob       string `json:"glob,omitempty" jsonschema:"Only files that match, as for the tool glob."`
	Context    int    `json:"context,omitempty" jsonschema:"How many lines to show before and after each match."`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	NamesOnly  bool   `json:"names_only,omitempty" jsonschema:"List the files that match, not their lines."`
	Target
}

// GlobArgs are the arguments of GlobTool.
type GlobArgs struct {
	Pattern string `json:"pattern" jsonschema:"Such as *.{ts,tsx} (no slash: at any depth), src/**/*.go, or !*.md."`
	Path    string `json:"path,omitempty" jsonschema:"The folder to look in. Default: the task's folder."`
	Target
}
