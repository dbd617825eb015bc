package forgekit

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

const (
	// A post gets up to maxPictures, from the first maxUploads of its files.
	maxPictures = 4
	maxUploads  = 8
	// pictureTime is less than a held event is given, so slow pictures cannot hold words up for ever.
	pictureTime = webhooks.HeldLookupTime / 2
)

var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// addPictures gives each new message for the agent its own pictures and, to the first request in a thread,
// those of the opening post. One that cannot be had stays a link.
func (r reader) addPictures(ctx context.Context, events []work.Event, posts []Post) error {
	fetching, cancel := context.WithTimeout(ctx, pictureTime)
	defer cancel()
	opened := false
	for i, e := range events {
		if e.Kind != store.Message || e.Fetched {
			continue
		}
		var wanted, engaged bool
		err := r.in.Store.Read(ctx, func(tx *store.Tx) error {
			_, known := tx.Triggers.ByKey(e.Key)
			thread, _ := tx.Threads.At(r.thread.Source, r.thread.Place, r.thread.Ref)
			wanted, engaged = !known && r.in.Team.Judge(tx, e).Verdict != store.Ignore, thread.Engaged
			return nil
		})
		if err != nil {
			return err
		}
		for n, p := range posts {
			if wanted && (r.key(p) == e.Key || n == 0 && !engaged && !opened) {
				pictures, err := r.picturesOf(fetching, p)
				if err != nil {
					r.in.Log.Warn("could not fetch an image", "post", r.key(p), "error", err)
				}
				events[i].Images = append(events[i].Images, pictures...)
			}
		}
		opened = opened || wanted
	}
	return ctx.Err()
}

// picturesOf returns none for an untrusted author, since a picture cannot be marked as such.
func (r reader) picturesOf(ctx context.Context, p Post) (pictures []store.Image, err error) {
	author, err := r.author(ctx, p.Author)
	if err != nil {
		return nil, err
	}
	trusted, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) bool {
		return r.in.Team.Judge(tx, work.Event{Thread: r.thread, Author: author}).Trusted
	})
	if err != nil || !trusted {
		return nil, err
	}
	paths, err := r.site.Uploads(ctx, r.thread.Place, r.number, p)
	for i, path := range paths[:min(len(paths), maxUploads)] {
		if len(pictures) == maxPictures || slices.Contains(paths[:i], path) {
			continue
		}
		if picture, failed := r.download(ctx, path); failed != nil {
			err = errors.Join(err, failed)
		} else {
			pictures = append(pictures, picture)
		}
	}
	return pictures, err
}

func (r reader) download(ctx context.Context, path string) (store.Image, error) {
	file, err := r.Open(ctx, path)
	if err != nil {
		return store.Image{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, machine.MaxImage+1))
	picture := store.Image{
		MimeType: http.DetectContentType(content), Base64: base64.StdEncoding.EncodeToString(content),
	}
	switch {
	case err != nil:
	case len(content) > machine.MaxImage:
		err = fmt.Errorf("one is over the limit of %.1f MB", machine.MaxImage/1e6)
	case !slices.Contains(pictureTypes, picture.MimeType):
		err = fmt.Errorf("a model cannot look at %s", picture.MimeType)
	}
	return picture, err
}
