package endpointagent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"superagent/endpointagent/internal/limit"
)

const (
	// cacheAge is how long a cache that nobody uses is kept.
	cacheAge = 30 * 24 * time.Hour
	// cacheRest is how long one must have gone unused before it may be trimmed.
	cacheRest = time.Hour
)

func (f folders) cachesDir() string { return filepath.Join(f.workspace, "caches") }

// cacheDir is where a task's tools keep what they download and build. A task runs what it finds there, so it
// shares that only with tasks that the very same people direct. Work that is not trusted shares with none.
func (f folders) cacheDir(t *task) string {
	if t.call.Confined || t.holdsStrangers() {
		return f.ownCacheDir(t)
	}
	var people []string
	for _, person := range t.call.People {
		people = append(people, person.ID)
	}
	slices.Sort(people)
	return filepath.Join(f.cachesDir(), nameFor(strings.Join(people, "\x00")))
}

func (f folders) ownCacheDir(t *task) string { return filepath.Join(f.cachesDir(), t.ID) }

// nameFor makes a file's name from any text.
func nameFor(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// stock puts the tools' settings in a cache, and marks it as used.
func (a *Agent) stock(ctx context.Context, cache string, d *downloads) error {
	return a.locks.with(ctx, cache, func() error {
		if err := writeFiles(cache, d.Files...); err != nil {
			return err
		}
		markUsed(cache)
		return nil
	})
}

// markUsed does nothing for a job that has no cache.
func markUsed(cache string) { _ = os.Chtimes(cache, time.Now(), time.Now()) }

// trimCaches keeps the caches that were used last, as far as they fit the limit.
// Each goes whole, since tools take a part of a package for all of it.
func (a *Agent) trimCaches(ctx context.Context) {
	entries, _ := os.ReadDir(a.folders.cachesDir())
	var caches []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			caches = append(caches, info)
		}
	}
	slices.SortFunc(caches, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := int64(a.options.Policy.Limits.OrDefaults().CacheMB) << 20
	for _, info := range caches {
		dir := filepath.Join(a.folders.cachesDir(), info.Name())
		size := limit.Size(ctx, dir, time.Time{})
		err := a.locks.with(ctx, dir, func() error {
			if size <= room && !olderThan(dir, cacheAge) || !olderThan(dir, cacheRest) || a.usesCache(dir) {
				room -= size
				return nil
			}
			return removeAll(dir)
		})
		if err != nil && ctx.Err() == nil {
			a.options.Log.Warn("could not trim a cache", "folder", dir, "error", err)
		}
	}
}

func (a *Agent) usesCache(dir string) bool {
	return slices.ContainsFunc(a.journal.entries(), func(e *entry) bool {
		j, running := e.job()
		return running && j.Cache == dir
	})
}

// removeAll also removes folders that are read-only, as those of Go's modules are.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700)
		}
		return nil
	})
	return errors.Join(root.Close(), os.RemoveAll(dir))
}
