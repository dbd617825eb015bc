package endpointagent

import (
	"fmt"
	"io"
	"os"
	"strings"

	"superagent/internal/machine"
)

// output returns what a job has printed: all of it, or its two ends.
func (e *entry) output() string {
	f, err := os.Open(e.path(outputFile))
	if err != nil {
		return ""
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	read := func(offset, count int64) string {
		part, _ := io.ReadAll(io.NewSectionReader(f, offset, count))
		return string(part)
	}
	if size <= machine.MaxOutput {
		return read(0, size)
	}
	const end = machine.MaxOutput/2 - 100
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", read(0, end), size-2*end, read(size-end, end))
}

// cleanText makes bytes into text that any database takes, and no longer than they were.
func cleanText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}
