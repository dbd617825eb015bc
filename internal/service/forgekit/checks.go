package forgekit

import (
	"fmt"
	"regexp"
	"strings"
)

// logTail is how much of a job's log is kept. The cause of a failure is near the end.
const logTail = 32 << 10

// logNoise is each line's timestamp, with the stream that GitLab adds to it, and colours and folds.
var logNoise = regexp.MustCompile(
	`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z (?:[\da-f]{2}[OE][ +])?|\x1b\[[\d;]*[mK]|section_(?:start|end):\d+:\S+\r`)

// Check is one word from CI on a commit.
type Check struct {
	// Attempt differs for each run of each check.
	Attempt           string
	Name, URL, Output string
	// Conclusion is empty until the check has finished.
	Conclusion string
	Failed     bool
	// Log reads the end of its log, if it has one.
	Log func() (string, error)
}

// Failures describes a commit's failed checks for a model. caveats are lines that say what may be missing.
func Failures(commit string, checks []Check, caveats string) string {
	var failures strings.Builder
	unfinished := 0
	for _, check := range checks {
		if check.Conclusion == "" {
			unfinished++
		}
		if check.Failed && failures.Len() <= MaxRead {
			failures.WriteString(check.describe())
		}
	}
	if failures.Len() == 0 {
		failures.WriteString("None of those has failed.\n")
	}
	summary := fmt.Sprintf("Commit %s has %d checks, %d of them unfinished.\n", commit, len(checks), unfinished)
	return Clip(summary + caveats + failures.String())
}

func (c Check) describe() string {
	text := fmt.Sprintf("\nCheck %q: %s %s\n%s\n", c.Name, c.Conclusion, c.URL, Visible(c.Output))
	if c.Log == nil {
		return text
	}
	log, err := c.Log()
	if err != nil { // logs expire, and the rest is useful without them
		return fmt.Sprintf("%sIts log could not be read: %v\n", text, err)
	}
	return fmt.Sprintf("%sThe end of its log:\n%s\n", text, log)
}

// LogTail keeps the end of a log that is written to it.
type LogTail struct{ end []byte }

func (t *LogTail) Write(p []byte) (int, error) {
	t.end = append(t.end, p...)
	t.end = t.end[max(0, len(t.end)-logTail):]
	return len(p), nil
}

func (t *LogTail) String() string { return logNoise.ReplaceAllString(string(t.end), "") }
