package tools

import (
	"encoding/json"

	"superagent/internal/machine"
)

// editFile refuses a call in neither of its two forms, which a schema that every provider takes cannot do.
func editFile() Tool {
	t := onMachine[machine.EditFileArgs](machine.EditFileTool)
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
