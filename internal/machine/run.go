package machine

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// The time limits of a job. Time that the machine spends asleep does not count.
const (
	DefaultTimeout = 30 * time.Minute
	MaxTimeout     = 24 * time.Hour
)

// MaxCommand is the longest command. Linux passes a program no argument of more than 128 KB.
const MaxCommand = 128_000

// RunArgs are the arguments of RunTool.
type RunArgs struct {
	Command    string   `json:"command" jsonschema:"A shell command. It has no standard input and no terminal."`
	Dir        string   `json:"dir,omitempty" jsonschema:"Where to run it. Default: the task's folder."`
	Timeout    int      `json:"timeout_seconds,omitempty" jsonschema:"It is stopped after this long. Default: 1800, or in the background the most, which is 86400."`
	Background bool     `json:"background,omitempty" jsonschema:"For a server or watcher that does not end by itself. Later calls do not wait for it, and reach it on localhost. It ends with the task."`
	Secrets    []string `json:"secrets,omitempty" jsonschema:"Names of the machine's secrets to use. For one with programs, the command must be one plain call of such a program, which gets it as a variable. For one with hosts, any command will do: its header is added to requests to those hosts."`
	Readable   []string `json:"readable,omitempty" jsonschema:"Ask the owner to show the sandbox these folders or files too, for this command."`
	Writable   []string `json:"writable,omitempty" jsonschema:"Ask the owner to let this command write in these too."`
	Outside    bool     `json:"outside_sandbox,omitempty" jsonschema:"Ask the owner for all their rights. Only if the sandbox has stopped it, and neither readable nor writable would do."`
	Reason     string   `json:"reason,omitempty" jsonschema:"Why, in a sentence for the owner. Needed with readable, writable and outside_sandbox."`
	Target
}

// Widens reports whether it asks for more than the sandbox gives.
func (a RunArgs) Widens() bool { return a.Outside || len(a.Readable)+len(a.Writable) > 0 }

// Limit is how long the command may run.
func (a RunArgs) Limit() (time.Duration, error) {
	switch most := int(MaxTimeout.Seconds()); {
	case a.Timeout < 0 || a.Timeout > most:
		return 0, fmt.Errorf("timeout_seconds is %d, and must be from 1 to %d", a.Timeout, most)
	case a.Timeout > 0:
		return time.Duration(a.Timeout) * time.Second, nil
	case a.Background:
		return MaxTimeout, nil
	}
	return DefaultTimeout, nil
}

// CheckCommand refuses what no shell could be given.
func (a RunArgs) CheckCommand() error {
	switch {
	case len(a.Command) > MaxCommand:
		return fmt.Errorf(
			"the command has %d bytes, and the limit is %d; put it in a file with write_file, and run that",
			len(a.Command), MaxCommand)
	case strings.Contains(a.Command, "\x00"):
		return errors.New(`a command cannot hold a NUL byte; have printf make one, from \0`)
	}
	return nil
}
