// Package extract reads the text of PDF, Word and Excel files.
//
// Anyone may have made such a file, and Go cannot stop a goroutine that loops or takes all memory. So each is
// read by a copy of this program, which is killed at its limits.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"superagent/internal/extract/doctype"
)

const (
	// MaxText is how much of a document's text a model can page through.
	MaxText = 1 << 20
	maxTime = 20 * time.Second
)

// errSlow means that time ran out, perhaps only in the queue for a reader.
var errSlow = errors.New("it takes too long to read")

// noTextError says why a file has no text that a better reader could find: it is a scan, say, or has a password.
type noTextError struct{ error }

func (e noTextError) Unwrap() error { return e.error }

// Partial reports whether an error of Text's may have left some text unread.
func Partial(err error) bool {
	_, none := errors.AsType[noTextError](err)
	return err != nil && !none
}

// readers holds a token for each copy that runs.
var readers = make(chan struct{}, 2)

// Text returns about limit bytes of a document's text, in valid UTF-8. An error says why that is not all, or there is
// none, in words that can follow "not read:". If only its start could be read, a last line of the text says so too.
func Text(ctx context.Context, name, mimeType string, data []byte, limit int) (string, error) {
	kind, err := doctype.Of(name, mimeType, data)
	if err != nil {
		return "", noTextError{err}
	}
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	select {
	case readers <- struct{}{}:
		defer func() { <-readers }()
	case <-ctx.Done():
		return "", errSlow
	}
	raw, err := readApart(ctx, kind, data, limit)
	text := strings.TrimSpace(strings.ToValidUTF8(string(raw), ""))
	switch {
	case text != "" && err != nil:
		return fmt.Sprintf("%s\n[the rest is not read: %v]", text, err), err
	case text == "" && err == nil:
		return "", noTextError{errors.New("it has no text")}
	}
	return text, err
}

// readApart returns what a copy of this program wrote, and why that is not all.
func readApart(ctx context.Context, kind string, data []byte, limit int) ([]byte, error) {
	self, err := "/proc/self/exe", error(nil) // which outlasts an upgrade of the file
	if runtime.GOOS != "linux" {
		self, err = os.Executable()
	}
	var why strings.Builder
	reader := exec.CommandContext(ctx, self, readFlag, kind)
	reader.Env, reader.Stdin, reader.Stderr = []string{}, bytes.NewReader(data), &why
	out, pipeErr := reader.StdoutPipe()
	if err = errors.Join(err, pipeErr); err == nil {
		err = reader.Start()
	}
	if err != nil && ctx.Err() != nil {
		return nil, errSlow
	} else if err != nil {
		return nil, fmt.Errorf("its reader did not start: %w", err)
	}
	text, _ := io.ReadAll(io.LimitReader(out, int64(limit)+1)) // Wait tells of a failure
	if len(text) > limit {
		_ = reader.Process.Kill()
	}
	switch err := reader.Wait(); {
	case len(text) > limit:
		return text[:limit], fmt.Errorf("its text is over the limit of %d MB", limit>>20)
	case err == nil:
		return text, nil
	case ctx.Err() != nil:
		return text, errSlow
	case reader.ProcessState.ExitCode() == foundNone:
		return text, noTextError{errors.New(why.String())}
	case reader.ProcessState.ExitCode() == refused:
		return text, errors.New(why.String())
	}
	return text, doctype.ErrDamaged
}
