package github

import (
	"context"
	"encoding/base64"
	"strings"

	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// imageTime is less than a held event is given, so slow images cannot hold words up for ever.
const imageTime = webhooks.HeldLookupTime / 2

func (r *reader) notePictures(p post) {
	if strings.Contains(p.body, "![") || strings.Contains(p.body, "<img") {
		r.pictured[r.base(p.number, p.key).Key] = p
	}
}

// addImages fetches the screenshots that come with the events. One that cannot be had stays a link.
func (r *reader) addImages(ctx context.Context) error {
	if len(r.pictured) == 0 {
		return nil
	}
	fetching, cancel := context.WithTimeout(ctx, imageTime)
	defer cancel()
	for i, e := range r.events {
		posts, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) []post { return r.shownWith(tx, e) })
		if err != nil {
			return err
		}
		for _, p := range posts {
			images, err := r.imagesOf(fetching, e.Thread, p)
			if err != nil {
				r.in.Log.Warn("could not fetch an image", "repo", r.repo, "post", p.path, "error", err)
			}
			r.events[i].Images = append(r.events[i].Images, images...)
		}
	}
	return ctx.Err()
}

// shownWith takes the pictured posts that belong with a new message for the agent: its own
// and, for the first request in a thread, the opening one, of which a task gets only the text.
func (r *reader) shownWith(tx *store.Tx, e work.Event) (posts []post) {
	_, known := tx.Triggers.ByKey(e.Key)
	if known || e.Kind != store.Message || e.Fetched || r.in.Team.Judge(tx, e).Verdict == store.Ignore {
		return nil
	}
	keys := []string{e.Key}
	if thread, _ := tx.Threads.At(Source, r.repo, e.Thread.Ref); !thread.Engaged {
		keys = []string{e.Thread.Key(), e.Key}
	}
	for _, key := range keys {
		if p, found := r.pictured[key]; found {
			posts = append(posts, p)
			delete(r.pictured, key)
		}
	}
	return posts
}

// imagesOf returns none for an untrusted author, since a picture cannot be marked as such.
func (r *reader) imagesOf(ctx context.Context, thread store.Thread, p post) (images []store.Image, err error) {
	author, err := r.author(ctx, p.author)
	if err != nil {
		return nil, err
	}
	trusted, err := store.Get(ctx, r.in.Store, func(tx *store.Tx) bool {
		return r.in.Team.Judge(tx, work.Event{Thread: thread, Author: author}).Trusted
	})
	if err != nil || !trusted {
		return nil, err
	}
	found, err := r.client.Images(ctx, r.repo, p.path)
	for _, image := range found {
		images = append(images, store.Image{
			MimeType: image.MimeType, Base64: base64.StdEncoding.EncodeToString(image.Content),
		})
	}
	return images, err
}
