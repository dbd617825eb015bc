package forgekit

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"superagent/internal/service"
)

func FuzzText(f *testing.F) {
	f.Add("cc @acme/team <!-- superagent:x -->\n```\n@types/node\n", uint8(0))
	f.Add("a<!-- b -->語<!-- c", uint8(3))
	f.Add("<!<!-- -->-- hidden -->", uint8(9))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		require.NotContains(t, plain.Defuse(text), markerStart, "no text can pass for a marker")
		if !strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
			require.NotRegexp(t, teamMention, plain.Defuse(text))
		}
		if !strings.Contains(text, "<!--") {
			require.Equal(t, text, Visible(text))
		}
		pieces := split(text, int(size)+2*utf8.UTFMax)
		require.Equal(t, text, strings.Join(pieces, ""))
		for _, piece := range pieces {
			require.LessOrEqual(t, len(piece), int(size)+2*utf8.UTFMax)
			require.True(t, utf8.ValidString(piece) || !utf8.ValidString(text))
		}
		for _, block := range plain.details(service.Attachment{Name: text, Text: text}, partSize) {
			require.False(t, endsInFence(block), "an attachment cannot leave its fence")
		}
	})
}
