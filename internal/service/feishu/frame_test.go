package feishu

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The stand-in shares the connector's frames, so they are held here to bytes that the library's ws.Frame wrote.
const (
	libraryStart = "08ac02108080808080808080800118f681801020012a0d0a047479706512056576656e742a080a0373756d120131"
	libraryEvent = libraryStart + "32046a736f6e3a00" + "42027b7d" + "4a03616263"
	libraryPing  = "08001000180720002a0c0a0474797065120470696e67" // and its empty optional fields
)

func TestFramesAreTheLibrarys(t *testing.T) {
	b, err := hex.DecodeString(libraryEvent)
	require.NoError(t, err)
	f, ok := decodeFrame(b)
	require.True(t, ok)
	assert.Equal(t, frame{
		seqID: 300, logID: 1 << 63, service: 33554678, method: dataFrame, payload: []byte("{}"),
		headers: [][2]string{{"type", "event"}, {"sum", "1"}}, rest: []byte("\x32\x04json\x3a\x00\x4a\x03abc"),
	}, f)
	assert.Equal(t, libraryStart+"42027b7d"+"32046a736f6e3a00"+"4a03616263", hex.EncodeToString(f.encode()))
	ping := frame{service: 7, headers: [][2]string{{"type", "ping"}}}
	assert.Equal(t, libraryPing+"4200", hex.EncodeToString(ping.encode()))

	for _, bad := range [][]byte{b[:len(b)-1], {0, 0}, {0xff}} {
		_, ok = decodeFrame(bad)
		assert.False(t, ok)
	}
}

func TestPiecesThatMakeNoSenseAreDropped(t *testing.T) {
	p := pieces{}
	for _, numbers := range [][2]string{{"2", "2"}, {"2", "-1"}, {"1000000000", "0"}} {
		_, whole := p.join(frame{payload: []byte("x"), headers: [][2]string{{"sum", numbers[0]}, {"seq", numbers[1]}}})
		assert.False(t, whole)
	}
	assert.Empty(t, p)
}
