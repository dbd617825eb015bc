package activities

import (
	"encoding/json"

	"superagent/internal/machine"
)

func fileTools() []tool {
	return []tool{
		onMachine[machine.ReadFileArgs](machine.ReadFileTool,
			"Read a text file, look at a picture (PNG, JPEG, GIF, WebP), or list a folder. "+
				"Each line starts with its number and a |, which are not in the file."),
		onMachine[machine.WriteFileArgs](machine.WriteFileTool,
			"Create a file, or replace one that you have read whole. Its encoding and line endings are kept."),
		editFile(),
		onMachine[machine.GrepArgs](machine.GrepTool, "Find lines in files, leaving out what git ignores."),
		onMachine[machine.GlobArgs](machine.GlobTool, "Find files by name, leaving out what git ignores."),
	}
}

// editFile refuses a call in neither of its two forms, which a schema that every provider takes cannot do.
func editFile() tool {
	t := onMachine[machine.EditFileArgs](machine.EditFileTool,
		"Replace exact text in a file, without line numbers. Give old and new, or several edits: "+
			"each works on what the one before left, and if any fails none is made.")
	queue := t.run
	t.run = func(u *use, text string) (result, error) {
		var args machine.EditFileArgs
		if json.Unmarshal([]byte(text), &args) == nil {
			if _, err := args.List(); err != nil {
				return result{}, err
			}
		}
		return queue(u, text)
	}
	return t
}
