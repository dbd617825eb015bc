package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"superagent/internal/lab"
	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/view"
)

const (
	lineWidth = 400
	// mostParks is how often a model may fail in a row before the run ends.
	mostParks = 3
	// lookEvery is slow, since a local model wants the processor.
	lookEvery = 250 * time.Millisecond
)

// watcher prints what the store records, each thing once.
type watcher struct {
	*lab.Lab
	out   io.Writer
	shown map[string]bool
	// last began the newest thread.
	last fakeslack.Message
}

func (w *watcher) watch(ctx context.Context) error {
	for tick := time.Tick(lookEvery); ; {
		var resting bool
		err := w.Store.Read(ctx, func(tx *store.Tx) error {
			resting = lab.AtRest(tx)
			return w.showAgents(tx)
		})
		for _, m := range w.Slack.Replies(w.last) {
			if w.isNew(m.TS) {
				w.line("\nPosted", m.Text)
			}
		}
		if err != nil || resting {
			return cmp.Or(context.Cause(ctx), err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *watcher) showAgents(tx *store.Tx) (err error) {
	ids := []string{store.Router}
	for _, task := range tx.Tasks.Page(store.Latest, math.MaxInt32) {
		ids = append(ids, task.ID)
	}
	var steps []store.Step
	for _, id := range ids {
		steps = append(steps, tx.Steps.After(id, 0)...)
		if agent := tx.Agents.Get(id); agent.Parks >= mostParks {
			err = fmt.Errorf("the model of %s keeps failing: %s", id, agent.ParkCause)
		}
	}
	slices.SortStableFunc(steps, func(a, b store.Step) int { return cmp.Compare(a.At, b.At) })
	for _, step := range steps {
		w.showStep(tx, step)
	}
	return err
}

func (w *watcher) showStep(tx *store.Tx, step store.Step) {
	name := fmt.Sprintf("%s, step %d", step.Agent, step.N)
	if step.Answer != "" && w.isNew(name) {
		w.print("\n%s: %.1f s, %d tokens read (%d cached), %d written",
			name, float64(step.Millis)/1000, step.PromptTokens, step.CachedTokens, step.CompletionTokens)
		for line := range strings.Lines(step.Input) {
			w.line("  read", line)
		}
		var answer llm.Message
		if json.Unmarshal([]byte(step.Answer), &answer) == nil && answer.Text != "" {
			w.line("  wrote", answer.Text)
		}
	}
	for _, call := range tx.Calls.OfStep(step.Agent, step.N) {
		if w.isNew(call.ID) {
			w.line("  called", call.Tool+" "+call.Args)
		}
		if call.State == store.Asking && w.isNew(call.ID+" asks") {
			w.line("  waits", "for your approval; give it with: bin/superagent chat --config "+w.File)
		}
		if call.Told != "" && w.isNew(call.ID+" told") {
			w.line("  got", call.Told)
		}
	}
	if step.Summary != "" && w.isNew(name+" summary") {
		w.print("\nThe transcript of %s was too long, so the model summarised it up to step %d.", step.Agent, step.N)
		w.line("  wrote", step.Summary)
	}
}

func (w *watcher) isNew(key string) bool {
	seen := w.shown[key]
	w.shown[key] = true
	return !seen
}

// line keeps a model's words to one line, with nothing that a terminal would obey.
func (w *watcher) line(label, text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	w.print("%-8s %s", label, view.Clip(strings.Join(words, " "), lineWidth))
}

func (w *watcher) print(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format+"\n", args...) }
