package endpointagent

import (
	"fmt"
	"io"
	"os"
	"strings"

	"superagent/endpointagent/internal/redact"
	"superagent/internal/machine"
)

// liveOutput is how much of a running job's output is sent each time that it changes.
const liveOutput = 16 << 10

// output returns what a job has printed, redacted: all of it, or its two ends within limit.
func (a *Agent) output(e *entry, limit int64, growing bool) string {
	f, err := os.Open(e.path(outputFile))
	if err != nil {
		return ""
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	read := func(from, to int64) string {
		start := max(0, from-redact.Margin)
		raw, _ := io.ReadAll(io.NewSectionReader(f, start, min(size, to+redact.Margin)-start))
		text := string(raw)
		end := min(len(text), int(to-start))
		if growing && to == size {
			end = a.redactor.Settled(text)
		}
		return a.redactor.Window(text, min(end, int(from-start)), end)
	}
	if size <= limit {
		return read(0, size)
	}
	head, tail := limit/2-200, limit/2-200
	if growing {
		head = limit / 8
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", read(0, head), size-head-tail, read(size-tail, size))
}

func (a *Agent) progress(e *entry) machine.Update {
	return machine.Update{State: machine.Running, Output: a.output(e, liveOutput, true)}
}

// clean makes bytes fit to leave the machine: free of secrets, and text that any database takes.
func (a *Agent) clean(text string) string { return storable(a.redactor.Text(text)) }

func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, undecoded), "\x00", "?")
}
