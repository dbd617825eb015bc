package endpointagent

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/machine"
)

// rigWith is a machine whose one root is a plain folder that holds some files.
func rigWith(t *testing.T, files map[string]string) (r *rig, dir string) {
	dir = realPath(t.TempDir())
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return newRig(t, openOn(dir)), dir
}

func TestAFileIsReadWithLineNumbersAndSaysHowToReadOn(t *testing.T) {
	t.Parallel()
	r, _ := rigWith(t, map[string]string{
		"a.go": "a\n\tb\nc", "empty": "", "sub/z": "", "sub/dir/y": "", "binary": "a\x00",
		"usual": strings.Repeat("\treturn nothing, err\n", 1500), "wide": strings.Repeat("é", maxRead) + "\nnext\n",
	})
	read := func(a args) string { return r.ok(machine.ReadFileTool, a) }
	assert.Equal(t, "1|a\n2|\tb\n3|c", read(args{"path": "a.go"}))
	assert.Equal(t, "2|\tb\n[lines 2 to 2 of 3; read on with line=3]",
		read(args{"path": "a.go", "line": 2, "lines": 1}))
	assert.Equal(t, "[there are only 3 lines]", read(args{"path": "a.go", "line": 4}))
	assert.Equal(t, "[empty]", read(args{"path": "empty"}))
	assert.Equal(t, "dir/\nz", read(args{"path": "sub"}))
	assert.True(t, strings.HasSuffix(read(args{"path": "usual"}), "\n1500|\treturn nothing, err"))
	assert.Contains(t, read(args{"path": "wide"}),
		"é [60001 more bytes left out]\n[lines 1 to 1 of 2; read on with line=2]")
	assert.Contains(t, r.fails(machine.ReadFileTool, args{"path": "binary"}), "binary is not a text file")
	assert.Contains(t, r.fails(machine.ReadFileTool, args{"path": "sub/no/x"}), "sub/no/x does not exist")
}

func TestPicturesAreKnownByTheirContent(t *testing.T) {
	t.Parallel()
	var asPNG, asJPEG, asGIF, tall bytes.Buffer
	small := image.NewGray(image.Rect(0, 0, 4, 4))
	require.NoError(t, png.Encode(&asPNG, small))
	require.NoError(t, jpeg.Encode(&asJPEG, small, nil))
	require.NoError(t, gif.Encode(&asGIF, small, nil))
	require.NoError(t, png.Encode(&tall, image.NewGray(image.Rect(0, 0, 1, maxImageSide+1))))
	files := map[string]string{
		"png": asPNG.String(), "jpeg": asJPEG.String(), "gif": asGIF.String(),
		"webp": "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00",
		"tall": tall.String(), "heavy": asPNG.String() + strings.Repeat("x", machine.MaxImage),
		"cut": asPNG.String()[:12], "pointer.png": "version 1\n",
	}
	r, _ := rigWith(t, files)
	for _, kind := range []string{"png", "jpeg", "gif", "webp"} {
		want := &machine.Image{MimeType: "image/" + kind, Data: []byte(files[kind])}
		assert.Equal(t, want, r.use(machine.ReadFileTool, args{"path": kind}).Image)
	}
	for name, want := range map[string]string{"tall": "8000 pixels", "heavy": "3.7 MB", "cut": "damaged"} {
		assert.Contains(t, r.fails(machine.ReadFileTool, args{"path": name}), want)
	}
	assert.Equal(t, "1|version 1", r.ok(machine.ReadFileTool, args{"path": "pointer.png"}))
}

func TestAnArgumentThatAWorkerDoesNotKnowIsRefused(t *testing.T) {
	t.Parallel()
	r, _ := rigWith(t, map[string]string{"a": "a"})
	assert.Regexp(t, `upgrade.*"pages"`, r.fails(machine.ReadFileTool, args{"path": "a", "pages": 2}))
}
