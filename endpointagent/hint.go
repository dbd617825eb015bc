package endpointagent

import "superagent/endpointagent/internal/sandbox"

// walls are what it takes to tell, once a job has ended, whether the sandbox was in its way.
type walls struct {
	Dir   string         `json:"dir"`
	Rules []sandbox.Rule `json:"rules"`
	// Fixed is set if the task may not ask to leave.
	Fixed bool `json:"fixed,omitempty"`
}

// hint returns a line to put after a job's output, if the sandbox stopped it.
func (w *walls) hint(output string, failed bool) string {
	if w == nil {
		return ""
	}
	spec := sandbox.Spec{Rules: w.Rules}
	switch {
	case !spec.Stopped(w.Dir, output[max(0, len(output)-liveOutput):], failed):
		return ""
	case w.Fixed:
		return "\n[The sandbox was in this command's way, " +
			"and work that nobody with a say has asked for cannot leave it.]"
	}
	return "\n[The sandbox was in this command's way. If there is no way within it, run it again with a reason " +
		"and the least that serves, and the owner will be asked: readable or writable for a folder, " +
		"or else outside_sandbox.]"
}
