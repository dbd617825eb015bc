package chosen_test

import (
	"cmp"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/chosen"
	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/internal/upkeep/backup"
)

var choice = config.Choice{BaseURL: "http://ana:planted-login@127.0.0.1:1/v1", APIKey: "planted-key", Name: "qwen3"}

// inTheClear is that choice as it was stored before it was sealed.
const inTheClear = `{"base_url":"http://ana:planted-login@127.0.0.1:1/v1","api_key":"planted-key","name":"qwen3"}`

func open(t *testing.T, url, dir string) *store.Store {
	s, err := store.Open(t.Context(), url, dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func choose(t *testing.T, s *store.Store, dir string, c config.Choice) {
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error { return chosen.Choose(tx, dir, c) }))
}

func read(t *testing.T, s *store.Store, dir string) config.Choice {
	c, err := chosen.Read(t.Context(), s, dir)
	require.NoError(t, err)
	return c
}

func setMark(t *testing.T, s *store.Store, value string) {
	require.NoError(t, s.Do(t.Context(), func(tx *store.Tx) { tx.Marks.Set("model/chosen", value) }))
}

func holdsASecret(t *testing.T, dir string) bool {
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		if strings.Contains(string(text), "planted-") {
			return true
		}
	}
	return false
}

func TestAKeyIsInNoFileAndOpensOnlyInItsOwnFolder(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "backup.db")
	s := open(t, "", dir)
	choose(t, s, dir, choice)
	assert.Equal(t, choice, read(t, s, dir))
	require.NoError(t, backup.Save(t.Context(), dir, file))
	assert.False(t, holdsASecret(t, dir))
	assert.False(t, holdsASecret(t, filepath.Dir(file)))

	elsewhere := t.TempDir()
	_, err := backup.Restore(t.Context(), file, elsewhere)
	require.NoError(t, err)
	restored := open(t, "", elsewhere)
	require.NoError(t, chosen.Enrol(t.Context(), restored, elsewhere))
	require.NoError(t, chosen.Tend(t.Context(), restored, elsewhere))
	lost := read(t, restored, elsewhere)
	assert.Equal(t, config.Choice{BaseURL: "http://127.0.0.1:1/v1", Name: "qwen3", KeyLost: true}, lost)
	assert.False(t, config.Model{}.Or(lost, false).Ready())
	assert.Contains(t, config.Models{}.Lost(lost), "Enter it again")
	assert.Equal(t, choice, read(t, restored, dir), "restored where it was saved, it needs nothing")

	setMark(t, s, `{"base_url":"http://127.0.0.1:2/v1","name":"other","sealed":true}`)
	assert.Equal(t, choice, read(t, s, dir), "the key goes only to the address that it was saved for")
}

func TestReplicasHandTheKeyOn(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		s, first, second, later := open(t, url, dir), t.TempDir(), t.TempDir(), t.TempDir()
		require.NoError(t, chosen.Enrol(t.Context(), s, second))
		choose(t, s, first, choice)
		assert.Equal(t, choice, read(t, s, second))

		require.NoError(t, chosen.Enrol(t.Context(), s, later))
		assert.True(t, read(t, s, later).KeyLost)
		require.NoError(t, chosen.Tend(t.Context(), s, second))
		assert.Equal(t, choice, read(t, s, later))

		for _, next := range []config.Choice{{BaseURL: "http://127.0.0.1:2", APIKey: "new"}, {BaseURL: "http://[::1]"}} {
			choose(t, s, later, next)
			require.NoError(t, chosen.Tend(t.Context(), s, first))
			require.NoError(t, chosen.Tend(t.Context(), s, later))
			assert.Equal(t, next, read(t, s, first))
			assert.Empty(t, read(t, s, second).APIKey, "a folder that is no longer in use gets no new key")
		}
	})
}

func TestAKeyFromBeforeIsSealedAndLeavesNoTrace(t *testing.T) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		dir = cmp.Or(dir, t.TempDir())
		s := open(t, url, dir)
		setMark(t, s, strings.Repeat("planted-earlier-key ", 2000)) // which ends up in free pages
		setMark(t, s, inTheClear)
		if url == "" {
			file := filepath.Join(t.TempDir(), store.File)
			require.NoError(t, backup.Save(t.Context(), dir, file))
			assert.False(t, holdsASecret(t, filepath.Dir(file)))
			assert.True(t, read(t, open(t, "", filepath.Dir(file)), dir).KeyLost)
			require.True(t, holdsASecret(t, dir))
		}
		require.NoError(t, chosen.Tend(t.Context(), s, dir))
		require.NoError(t, chosen.Scrub(t.Context(), s))
		assert.Equal(t, choice, read(t, s, dir))
		assert.True(t, read(t, s, t.TempDir()).KeyLost)
		assert.False(t, holdsASecret(t, dir))
	})
}

func TestAKeyThatTheFirstReleaseHadReplacedIsScrubbedToo(t *testing.T) {
	dir := t.TempDir()
	out, err := exec.CommandContext(t.Context(), "tar", "-xzf", "../testing/stories/testdata/formats/1.tar.gz",
		"-C", dir, "--strip-components=1", "--exclude=temporal", "--exclude=machine").CombinedOutput()
	require.NoError(t, err, "%s", out)
	db, err := sql.Open("sqlite", filepath.Join(dir, store.File))
	require.NoError(t, err)
	for _, value := range []string{strings.Repeat(inTheClear, 1000), `{"base_url":"http://[::1]","name":"keyless"}`} {
		_, err = db.ExecContext(t.Context(), `REPLACE INTO marks (name, value) VALUES ('model/chosen', ?)`, value)
		require.NoError(t, err)
	}
	require.NoError(t, db.Close())
	s := open(t, "", dir)
	require.True(t, holdsASecret(t, dir))
	require.NoError(t, chosen.Scrub(t.Context(), s))
	assert.False(t, holdsASecret(t, dir))
	assert.Equal(t, "keyless", read(t, s, dir).Name)
}
