package machine

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzJoinCode(f *testing.F) {
	f.Add(JoinCode{Addr: "example.com:7443", Fingerprint: "abc", Secret: "secret"}.String())
	f.Add(" " + JoinCode{Addr: "[::1]:1", Secret: "secret"}.String() + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		code, err := ParseJoinCode(text)
		if err != nil {
			require.Zero(t, code)
			return
		}
		whole := code.String()
		again, err := ParseJoinCode(whole)
		require.NoError(t, err)
		require.Equal(t, code, again)
		for end := range len(whole) {
			_, err := ParseJoinCode(whole[:end])
			require.Error(t, err, "a code that was cut short is refused")
		}
	})
}
