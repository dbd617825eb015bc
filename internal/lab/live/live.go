// Package live takes real models through the whole system, and prints each step that they take.
package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/lab"
	"superagent/internal/lab/inprocess"
	"superagent/internal/service/slack"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakeslack"
)

// claimedWindow is beyond any model's, so only the server's refusal can shorten a transcript.
const claimedWindow = 100_000_000

const (
	// pasteLines keeps a message short enough for the Router to be shown all of it.
	pasteLines = 40
	// pasteTokens is about what such a message comes to.
	pasteTokens = 1000
)

// Options describe a run.
type Options struct {
	Dir     string
	Models  config.Models
	Prompts config.Prompts
	// Only is request or overflow, or empty for both.
	Only string
	// MostTokens bounds what is fed in to cause an overflow.
	MostTokens int
	Out        io.Writer
	Log        *slog.Logger
}

// Run returns an error if any part did not end as it should.
func Run(ctx context.Context, o Options) error {
	if !slices.Contains([]string{"", "request", "overflow"}, o.Only) {
		return fmt.Errorf("there is no part %q; there are request and overflow", o.Only)
	}
	shop, lamps := filepath.Join(o.Dir, "shop"), fmt.Sprint(1000+rand.IntN(9000))
	stock := filepath.Join(shop, "stock.txt")
	if err := errors.Join(os.MkdirAll(shop, 0o700),
		os.WriteFile(stock, []byte("chairs 12\nlamps "+lamps+"\ntables 7\n"), 0o600)); err != nil {
		return err
	}
	o.Models.Router.ContextTokens = claimedWindow
	l, err := inprocess.Start(ctx, lab.Options{
		Dir: o.Dir, Models: o.Models, Files: fakegithub.Files{"README.md": "A shop.\n"}, Log: o.Log,
		Settings: lab.Settings{
			"local_machine.roots": []string{shop}, "policy.prompts.router": o.Prompts.Router,
			"policy.prompts.task": o.Prompts.Task, "policy.prompts.chat": o.Prompts.Chat,
		},
	})
	if err != nil {
		return err
	}
	defer l.Stop()
	w := &watcher{Lab: l, out: o.Out, shown: map[string]bool{}}
	w.print("The models are real: %s as the Router, and %s for tasks. Slack is a stand-in.",
		o.Models.Router.Name, o.Models.Task.Name)
	var failures []error
	for _, part := range []struct {
		name string
		play func() error
	}{
		{"request", func() error { return w.request(ctx, stock, lamps) }},
		{"overflow", func() error { return w.overflow(ctx, o.MostTokens) }},
	} {
		if o.Only != "" && o.Only != part.name {
			continue
		}
		w.print("\n== %s", part.name)
		err := part.play()
		if err == nil {
			w.print("\n== %s: passed", part.name)
			continue
		}
		w.print("\n== %s: failed", part.name)
		failures = append(failures, fmt.Errorf("%s: %w", part.name, err))
		if !errors.Is(err, errAstray) {
			break
		}
	}
	return errors.Join(failures...)
}

// errAstray marks a failure after which the system still runs, so the next part can be tried.
var errAstray = errors.New("it did not go as it should")

// request asks for a number that is only in a file on the machine.
func (w *watcher) request(ctx context.Context, stock, lamps string) error {
	replies, err := w.ask(ctx, "How many lamps do we have? It is in the file "+stock)
	if err != nil {
		return err
	}
	if !strings.Contains(strings.ReplaceAll(replies, ",", ""), lamps) {
		return fmt.Errorf("%w: no reply gave the number in the file, %s", errAstray, lamps)
	}
	return nil
}

// overflow grows the Router's transcript by a third each round, until the server refuses it.
func (w *watcher) overflow(ctx context.Context, mostTokens int) error {
	w.print("The Router is told that its window is %d tokens, and is fed until the server says otherwise.",
		claimedWindow)
	router, err := w.router(ctx)
	for fed := 0; err == nil && router.Compacted == 0; router, err = w.router(ctx) {
		if fed >= mostTokens {
			return fmt.Errorf("%w: about %d tokens caused no overflow; raise --most-tokens, "+
				"or see whether the server drops text in silence", errAstray, fed)
		}
		pastes := make([]string, max(1, fed/3/pasteTokens))
		for i := range pastes {
			pastes[i], fed = paste(), fed+pasteTokens
		}
		if _, err := w.ask(ctx, pastes...); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	if _, err := w.ask(ctx, "Are you still with us? One word will do."); err != nil {
		return err
	}
	// Where a model gives no reply, code posts a notice, so only a reply shows that it carries on.
	return w.Store.Read(ctx, func(tx *store.Tx) error {
		thread, _ := tx.Threads.At(slack.Source, channel, w.last.TS)
		if !slices.ContainsFunc(tx.Posts.Last(thread.ID, math.MaxInt32), func(p store.Post) bool {
			return p.Kind == store.Reply
		}) {
			return fmt.Errorf("%w: the transcript was shortened, but the model then gave no reply", errAstray)
		}
		return nil
	})
}

func (w *watcher) router(ctx context.Context) (store.Agent, error) {
	return store.Get(ctx, w.Store, func(tx *store.Tx) store.Agent { return tx.Agents.Get(store.Router) })
}

func paste() string {
	goods := []string{"chairs", "tables", "shelves", "mirrors", "rugs"}
	towns := []string{"Leeds", "Porto", "Ghent", "Turin", "Malmo"}
	text := "Today's deliveries, just for your information. Nothing needs doing; say only that you have seen it.\n"
	for range pasteLines {
		text += fmt.Sprintf("Van %d took %d %s to the shop in %s, where they were signed for.\n",
			rand.IntN(90), 2+rand.IntN(400), goods[rand.IntN(len(goods))], towns[rand.IntN(len(towns))])
	}
	return text
}

const channel = "C0SHOP"

// ask says some things in a new thread, watches until all is quiet, and returns what the agent said there.
func (w *watcher) ask(ctx context.Context, texts ...string) (said string, err error) {
	thread := ""
	for _, text := range texts {
		w.line("\nAna", text)
		m, err := w.Slack.Say(fakeslack.Message{
			Channel: channel, ThreadTS: thread, User: "U0ANA", Text: fakeslack.Mention + " " + text,
		})
		if err != nil {
			return "", err
		}
		if thread == "" {
			thread, w.last = m.TS, m
		}
	}
	err = w.watch(ctx)
	for _, m := range w.Slack.Replies(w.last) {
		said += m.Text + "\n"
	}
	return said, err
}
