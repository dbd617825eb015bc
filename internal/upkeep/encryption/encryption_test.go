package encryption

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
)

func key(id string) string {
	return id + ":" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat(id, keySize)[:keySize]))
}

func with(t *testing.T, keys ...string) converter.DataConverter {
	c, err := New(keys)
	require.NoError(t, err)
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), c)
}

func TestKeysRotate(t *testing.T) {
	old, both, fresh := with(t, key("a")), with(t, key("b"), key("a")), with(t, key("b"))
	for _, writer := range []converter.DataConverter{converter.GetDefaultDataConverter(), old, fresh} {
		p, err := writer.ToPayload("words")
		require.NoError(t, err)
		var text string
		require.NoError(t, both.FromPayload(p, &text))
		assert.Equal(t, "words", text)
	}
	p, err := both.ToPayload("words")
	require.NoError(t, err)
	again, err := both.ToPayload("words")
	require.NoError(t, err)
	assert.NotEqual(t, p.GetData(), again.GetData())
	assert.NotContains(t, p.String(), "words")
	require.NoError(t, fresh.FromPayload(p, new(string)))
	require.ErrorContains(t, old.FromPayload(p, new(string)), `needs the key "b"`)
	p.Data[len(p.Data)/2]++
	require.ErrorContains(t, fresh.FromPayload(p, new(string)), "does not open")
}

func TestABadKeyIsRefusedWithoutBeingShown(t *testing.T) {
	for _, keys := range [][]string{{"hunter2"}, {"a:hunter2"}, {"a:hunter2="}, {""}, {key("a"), key("a")}} {
		_, err := New(keys)
		require.ErrorContains(t, err, "temporal.encryption.keys[")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
