package github

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzStrip(f *testing.F) {
	f.Add([]byte(`{"a":[{"custom_properties":{"teams":["x"]},"id":9007199254740993}]}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if stripped := Strip(payload); json.Valid(payload) {
			require.True(t, json.Valid(stripped))
			require.Equal(t, stripped, Strip(stripped))
		}
	})
}

func TestStripKeepsLargeIDs(t *testing.T) {
	stripped := Strip([]byte(`{"a":[{"custom_properties":{"teams":["x"]},"id":9007199254740993}]}`))
	assert.Equal(t, `{"a":[{"id":9007199254740993}]}`, string(stripped))
}
