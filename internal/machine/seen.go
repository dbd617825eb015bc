package machine

// Seen is what the server knows of how files were shown to the model that made a call.
type Seen struct {
	// Agent is the task or subagent. Each has its own view of a file.
	Agent string `json:"agent,omitempty"`
	// Mask is set if the call holds the mark that stands for a secret, and the agent has been shown that mark.
	Mask bool `json:"mask,omitempty"`
	// Cut holds, by call, the line at which a read was cut off for lack of room.
	Cut map[string]int `json:"cut,omitempty"`
}

// Mask stands where a secret was, in all that a machine says.
const Mask = "[redacted]"
