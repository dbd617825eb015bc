package activities

import "superagent/internal/machine"

func fileTools() []tool {
	return []tool{
		onMachine[machine.ReadFileArgs](machine.ReadFileTool, "Read a text file, or some lines of it, or list a folder."),
		onMachine[machine.WriteFileArgs](machine.WriteFileTool, "Create or replace a file."),
		onMachine[machine.EditFileArgs](machine.EditFileTool, "Replace exact text in a file."),
	}
}
