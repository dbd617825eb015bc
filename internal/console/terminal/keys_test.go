package terminal

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/term"
)

func TestAPasteIsPartOfOneLine(t *testing.T) {
	paste := func(text string) string { return pasteStart + text + pasteEnd }
	long := strings.Repeat("é", 5000)
	for name, tc := range map[string]struct{ typed, want string }{
		"lines":      {"see " + paste("a\r\tb\r\n/yes\r") + " ok\r", "see a\n\tb\n/yes ok"},
		"editable":   {paste("café!") + "\x7f\r", "café"},
		"long":       {paste(long) + "\r", long},
		"empty":      {paste("") + "a\r", "a"},
		"controls":   {paste("a\x03\x1b[Ab") + "\r", "a\x03\x1b[Ab"},
		"arrow keys": {"ac\x1b[Db\r", "abc"},
	} {
		t.Run(name, func(t *testing.T) {
			k := newKeys(iotest.OneByteReader(strings.NewReader(tc.typed)))
			typed, err := term.NewTerminal(struct {
				io.Reader
				io.Writer
			}{k, io.Discard}, "> ").ReadLine()
			require.NoError(t, err)
			assert.Equal(t, tc.want, k.finish(typed).text)
		})
	}
}
