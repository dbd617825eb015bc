package machine

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"unicode"
)

// The tools that move files between people and a task's folder.
const (
	SaveFileTool = "save_attachment"
	SendFileTool = "attach_file"
)

const (
	// MaxReceived is the largest file that is kept of those that people share.
	MaxReceived = 20 << 20
	// MaxSent is the largest that a task can hand back, and the most that every chat takes from a bot.
	MaxSent = 10 << 20

	// maxName is in bytes, and leaves room under the 255 of a file system.
	maxName = 200
)

// File is one on its way to or from a machine. Each side puts its name through FileName.
type File struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// SaveFileArgs are the arguments of SaveFileTool.
type SaveFileArgs struct {
	Trigger string `json:"trigger" jsonschema:"The message that the file came with."`
	Name    string `json:"name,omitempty" jsonschema:"Which file, if it has several."`
	Path    string `json:"path,omitempty" jsonschema:"A new file. Default: in .attachments/, which git ignores."`
	Target
}

// SendFileArgs are the arguments of SendFileTool.
type SendFileArgs struct {
	Path string `json:"path"`
	Target
}

// FileName makes a name from outside into one that is no path, option or hidden file, has nothing
// that a shell expands inside quotes, and reads as it is. It keeps the ending.
func FileName(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r) || strings.ContainsRune("/\\:*?\"'`<>|$;[]", r):
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name, "_"))
	name = strings.TrimLeft(name, " .-~")
	if len(name) > maxName {
		ending := path.Ext(name[len(name)-20:])
		name = strings.ToValidUTF8(name[:maxName-len(ending)], "") + ending
	}
	return cmp.Or(strings.TrimRight(name, " "), "unnamed")
}

// FileSize puts a number of bytes in words.
func FileSize(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%d KB", bytes>>10)
	}
	return fmt.Sprintf("%.3g MB", float64(bytes)/(1<<20))
}

// Reading is a document's text, or else why it has none.
type Reading struct {
	Text   string `json:"text,omitempty"`
	Unread string `json:"unread,omitempty"`
	// Partial says why it may have more text than this, if it may.
	Partial string `json:"partial,omitempty"`
}
