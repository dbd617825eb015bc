package testkit

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

const wordBody = "word/document.xml"

// Word returns a Word file with some XML as its body.
func Word(t testing.TB, body string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create(wordBody)
	require.NoError(t, err)
	_, err = io.WriteString(part, body)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return file.Bytes()
}

// WordBomb returns one that claims a body of just over 256 MB, which is all that a reader looks at.
func WordBomb(t testing.TB) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: wordBody, UncompressedSize64: 256<<20 + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return file.Bytes()
}
