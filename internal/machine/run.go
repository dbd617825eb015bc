package machine

// RunArgs are the arguments of RunTool.
type RunArgs struct {
	Command string   `json:"command" jsonschema:"A shell command. It has no standard input."`
	Dir     string   `json:"dir,omitempty" jsonschema:"Where to run it. Default: the task's folder."`
	Secrets []string `json:"secrets,omitempty" jsonschema:"Names of the machine's secrets to set as variables. The command must then be one plain call of a program that may have them."`
	Outside bool     `json:"outside_sandbox,omitempty" jsonschema:"Ask the owner to let this run outside the sandbox. Only after the sandbox has stopped it."`
	Target
}
