package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	maxGenericBody = 1 << 20
	maxGenericKey  = 200
	maxPerMinute   = 60
)

var errTooMany = fmt.Errorf("one name may send %d events a minute", maxPerMinute)

// generic takes events from alerts and scripts.
type generic struct{ *Intake }

// Generic is the connector for alerts and scripts.
func Generic(in *Intake) (Connector, error) {
	g := generic{in}
	return Connector{
		Service: store.Service{Source: store.Generic},
		Routes:  map[string]http.Handler{"POST /webhooks/generic/{name}": g},
		Sender:  service.SendFunc(g.send),
	}, nil
}

// notice is an event in the webhook's own terms.
type notice struct {
	Text   string `json:"text"`
	Thread string `json:"thread"`
	Key    string `json:"key"`
	// resolved ends its thread, so that the next outbreak starts another.
	resolved bool
}

func (g generic) hook(name string) config.Webhook {
	if i := slices.IndexFunc(g.Config.Webhooks, func(h config.Webhook) bool { return h.Name == name }); i >= 0 {
		return g.Config.Webhooks[i]
	}
	return config.Webhook{}
}

func (g generic) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	hook := g.hook(r.PathValue("name"))
	got, want := r.Header.Get("Authorization"), "Bearer "+hook.Token
	if hook.Token == "" || subtle.ConstantTimeCompare([]byte(got), []byte(want)) != 1 {
		http.Error(w, "send this name's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		return
	}
	body, ok := ReadBody(w, r, maxGenericBody)
	if !ok {
		return
	}
	n, err := readNotice(body, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var t store.Trigger
	err = g.Store.Write(r.Context(), func(tx *store.Tx) (err error) {
		t, err = g.keep(tx, hook, n)
		return err
	})
	switch {
	case errors.Is(err, errTooMany):
		w.Header().Set("Retry-After", "60")
		http.Error(w, err.Error(), http.StatusTooManyRequests)
	case err != nil:
		g.Log.Error("could not store an event", "source", store.Generic, "error", err)
		http.Error(w, "the event could not be stored; send it again", http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, "{\"trigger\":%q,\"thread\":%q}\n", t.ID, t.Thread)
	}
}

// readNotice takes Alertmanager's payload, a notice, or any other text as it is. The query's keys beat the body's.
func readNotice(body []byte, r *http.Request) (notice, error) {
	n, isAlert := readAlerts(body)
	if !isAlert {
		decoder := json.NewDecoder(strings.NewReader(string(body)))
		decoder.DisallowUnknownFields()
		if !json.Valid(body) || decoder.Decode(&n) != nil {
			n = notice{Text: string(body)}
		}
	}
	n.Thread, n.Key = cmp.Or(r.URL.Query().Get("thread"), n.Thread), cmp.Or(r.URL.Query().Get("key"), n.Key)
	switch {
	case !utf8.Valid(body):
		return n, errors.New("the body is not UTF-8 text")
	case strings.TrimSpace(n.Text) == "":
		return n, errors.New("the text is empty")
	case max(len(n.Thread), len(n.Key)) > maxGenericKey:
		return n, fmt.Errorf("thread and key may each have %d bytes", maxGenericKey)
	}
	return n, nil
}

func (g generic) keep(tx *store.Tx, hook config.Webhook, n notice) (store.Trigger, error) {
	e := work.Event{
		Key:  fmt.Sprintf("generic/%s/%q", hook.Name, cmp.Or(n.Key, rand.Text())),
		Kind: store.Message, At: tx.Now, Text: n.Text,
		Author:    work.Author{Handle: store.Generic + ":" + hook.Name, Program: true},
		Addressed: !n.resolved && !hook.Untrusted, Offered: hook.Untrusted,
	}
	if hook.Untrusted {
		e.Author.Outsider = "an untrusted webhook"
	}
	if known, repeat := tx.Triggers.ByKey(e.Key); repeat {
		return known, nil
	}
	if tx.Triggers.HeardSince(e.Author.Handle, tx.Now.Add(-time.Minute)) >= maxPerMinute {
		return store.Trigger{}, errTooMany
	}
	current := fmt.Sprintf("generic/%s/thread/%q", hook.Name, n.Thread)
	e.Thread = store.Thread{Source: store.Generic, Place: hook.Name, Ref: cmp.Or(tx.Marks.Get(current), rand.Text())}
	// Its answers go to the channel, so it has that audience.
	e.Thread.Audience, _, e.AudienceKnown = work.AudienceAt(tx,
		store.Thread{Source: config.HomeChat, Place: hook.Channel})
	switch {
	case n.resolved:
		tx.Marks.Set(current, "")
	case n.Thread != "":
		tx.Marks.Set(current, e.Thread.Ref)
	}
	return g.Team.Admit(tx, e), nil
}

// send answers in a thread of the hook's channel, under a heading that names the event.
func (g generic) send(ctx context.Context, m service.Message) (string, error) {
	to := g.hook(m.To.Place).Channel
	if to == "" {
		return g.tellOperator(ctx, m)
	}
	chat, found := g.Senders()[config.HomeChat]
	if !found {
		return "", &service.Error{Err: fmt.Errorf("%s is not set up on this server", config.HomeChat), Settled: true}
	}
	var (
		thread  store.Thread
		heading string
		shut    bool
	)
	mark := fmt.Sprintf("generic/%s/%s/%s/%s", m.To.Place, config.HomeChat, to, m.To.Thread)
	parent, err := store.Get(ctx, g.Store, func(tx *store.Tx) string {
		thread, _ = tx.Threads.At(store.Generic, m.To.Place, m.To.Thread)
		readers, _, known := work.AudienceAt(tx, store.Thread{Source: config.HomeChat, Place: to})
		shut = known && !store.MayRead(readers, thread.Audience)
		first, _ := tx.Triggers.First(thread.ID)
		heading, _, _ = strings.Cut(strings.TrimSpace(first.Text), "\n")
		return tx.Marks.Get(mark)
	})
	if err != nil {
		return "", storeFailure(err)
	}
	if shut { // the channel has new readers since the event came
		return g.tellOperator(ctx, m)
	}
	if parent == "" {
		text := m.To.Place + ": " + view.Quote(view.Clip(heading, maxGenericKey))
		parent, err = chat.Send(ctx, service.Message{
			ID: thread.ID, To: service.Address{Place: to}, Text: text, Created: m.Created, Doubtful: m.Doubtful,
		})
		if err != nil {
			return "", err
		}
	}
	// What people say under the heading reaches the work. The channel counts as private until the chat says otherwise.
	err = g.Store.Do(ctx, func(tx *store.Tx) {
		tx.Marks.Set(mark, parent)
		inChat := store.Thread{Source: config.HomeChat, Place: to, Ref: parent}
		inChat = tx.Threads.Ensure(work.WithAudience(tx, inChat))
		tx.Threads.Engage(inChat.ID)
		for _, task := range tx.Tasks.In(thread.ID) {
			if slices.Contains(task.Askers, thread.ID) {
				tx.Threads.Subscribe(task.ID, inChat.ID)
			}
		}
	})
	if err != nil {
		return "", storeFailure(err)
	}
	m.To = service.Address{Place: to, Thread: parent}
	return chat.Send(ctx, m)
}

func (g generic) tellOperator(ctx context.Context, m service.Message) (string, error) {
	m.Text = fmt.Sprintf("About an event from %s: %s", m.To.Place, m.Text)
	return g.forward(ctx, machine.Operator, m)
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }
