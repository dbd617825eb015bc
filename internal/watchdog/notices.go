package watchdog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"superagent/internal/store"
	"superagent/internal/work"
)

// maxLines keeps a notice readable when much fails at once. The log and the store have all.
const maxLines = 15

// announce tells maintainers, in one notice, of the incidents that have opened or closed since the last.
func (w *Watchdog) announce(ctx context.Context) error {
	untold, err := store.Get(ctx, w.Store, func(tx *store.Tx) []store.Incident { return tx.Incidents.Untold() })
	if err == nil && len(untold) > 0 {
		err = w.Store.Do(ctx, w.compose)
	}
	if err != nil {
		return err
	}
	threads, err := store.Get(ctx, w.Store, func(tx *store.Tx) []string {
		return tx.Threads.WithPosts(w.channel().Source, w.channel().Place)
	})
	for _, thread := range threads {
		w.send(ctx, thread)
	}
	return err
}

func (w *Watchdog) compose(tx *store.Tx) {
	var lines []string
	for _, i := range tx.Incidents.Untold() {
		line := noticeOf(i)
		i.Told = store.ToldClosed
		if i.ClosedAt == 0 {
			i.Told = store.ToldOpen
		}
		tx.Incidents.Save(i)
		w.Log.Warn("watchdog: "+line, "kind", i.Kind, "subject", i.Subject)
		lines = append(lines, line)
	}
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("…and %d more.", len(lines)-maxLines))
	}
	if channel := w.channel(); channel.Place != "" && len(lines) > 0 {
		thread := tx.Threads.Ensure(work.WithAudience(tx, channel))
		tx.Posts.Add(store.Post{
			Key: store.NewID("incidents/"), Thread: thread.ID,
			Kind: store.Notice, State: store.Pending, Text: strings.Join(lines, "\n"),
		})
	}
}

func noticeOf(i store.Incident) string {
	words := []string{"Opened", i.ID + ":", i.Text, i.Action}
	switch {
	case i.ClosedAt != 0 && i.Told == store.ToldOpen:
		words = []string{"Closed", i.ID + ".", i.Action, "It began as:", i.Text}
	case i.ClosedAt != 0:
		words[0] = "Noted"
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// send posts what is pending in one of the Watchdog's threads. What cannot leave now is tried at the next look.
func (w *Watchdog) send(ctx context.Context, thread string) {
	for more := true; more; {
		delivered, err := w.SendPost(ctx, thread)
		more = delivered.More && err == nil
		if err != nil && !errors.Is(err, context.Canceled) {
			w.Log.Debug("the Watchdog could not post", "thread", thread, "error", err)
		}
	}
}
