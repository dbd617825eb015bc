package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

func TestTokensAreKnownByTheirShape(t *testing.T) {
	body := strings.Repeat("aB3", 12)
	for text, want := range map[string]string{
		"GH=ghp_" + body + " ok":                       "GH=[redacted] ok",
		`"a\nxoxb-` + body + `"`:                       `"a\n[redacted]"`,
		"\x1b[31msk-" + body:                           "\x1b[31m[redacted]",
		"id AKIA" + strings.Repeat("A7", 8):            "id [redacted]",
		"https://ana:" + body + "@example.com/app.git": "https://ana:[redacted]@example.com/app.git",
		"-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "\n" + body +
			"\n-----END": "-----BEGIN RSA " + "PRIVATE KEY-----[redacted]\n\n\n-----END",
	} {
		assert.Equal(t, want, Redactor{}.Text(text))
	}
	for _, text := range []string{
		"task-" + body, "sk-learn", "http://localhost:8080/a@b",
		"postgres://app:${PASSWORD}@db", `"-----BEGIN PRIVATE KEY-----" + body`,
	} {
		assert.Equal(t, text, New("short").Text(text))
	}
}

// Whatever the value, its encoding and the place of a cut, no piece of it is shown.
func TestNoCutShowsAPieceOfASecret(t *testing.T) {
	const alphabet = `ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 +/&"<=`
	random := rand.New(rand.NewPCG(1, 2))
	encoders := []func(string) string{
		func(s string) string { return s },
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		url.QueryEscape,
		func(s string) string { quoted, _ := json.Marshal(s); return string(quoted) },
		func(s string) string { return base64.URLEncoding.EncodeToString([]byte(s)) },
		func(s string) string {
			encoded := base64.StdEncoding.EncodeToString([]byte("me:"[random.IntN(3):] + s + "\n"))
			return encoded[:12] + "\r\n" + encoded[12:]
		},
	}
	for i := range 3000 {
		value := make([]byte, 12+random.IntN(60))
		for j := range value {
			value[j] = alphabet[random.IntN(len(alphabet))]
		}
		r, encoded := New(string(value)), encoders[i%len(encoders)](string(value))
		text := "(((\n" + encoded + "\n)))"
		cut := random.IntN(len(text))
		whole := r.Text(text)
		require.True(t, strings.HasPrefix(whole, "(((\n") && strings.HasSuffix(whole, "\n)))"), whole)
		require.Equal(t, strings.Count(text, "\n"), strings.Count(whole, "\n"))
		for _, shown := range []string{
			whole, r.Window(text, 0, cut), r.Window(text, cut, len(text)),
			r.Window(text[:cut], 0, r.Settled(text[:cut])),
		} {
			for at := 0; at+8 <= len(encoded); at++ {
				require.NotContains(t, shown, encoded[at:at+8], "%q cut at %d", text, cut)
			}
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add("key=", "hunter2hunter2", "\n", 6)
	f.Add("aaaa", "aaaa\naaaa", "aaaaa", 3)
	f.Fuzz(func(t *testing.T, before, value, after string, cut int) {
		r, text := New(value), before+value+after
		cut = min(max(cut, 0), len(text))
		require.LessOrEqual(t, r.Settled(text[:cut]), cut)
		require.Equal(t, strings.Count(text, "\n"),
			strings.Count(r.Window(text, 0, cut)+r.Window(text, cut, len(text)), "\n"))
		for piece := range strings.SplitSeq(r.Text(text), machine.Mask) {
			if len(unwrap(value)) >= MinLength {
				require.NotContains(t, piece, value)
			}
		}
	})
}
