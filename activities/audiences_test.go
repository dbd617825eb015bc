package activities

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/config"
	"superagent/internal/console/access"
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/work"
)

// place is somewhere that people talk. Each has a mark of its own, which it plants in all that is said there.
type place struct {
	thread store.Thread
	people []string
	mark   string
}

var marked = regexp.MustCompile(`mark[a-z]+x`)

// gossip is a team whose model recalls, searches and repeats all that it can.
type gossip struct {
	*ramble
	places []place
	// ids are all that exist, which the model is given to try as if it had guessed them.
	ids []string
	// asker is the agent whose step is under way.
	asker string
	// repeated counts the marks that reached a request of another audience that may read them.
	repeated int
}

func newGossip(t *testing.T, seed uint64, dir string) *gossip {
	g := &gossip{ramble: &ramble{T: t, random: rand.New(rand.NewPCG(seed, 0))}}
	add := func(mark, source, name, audience string, people ...string) {
		g.places = append(g.places, place{store.Thread{Source: source, Place: name, Audience: audience}, people, mark})
	}
	add("markteamx", "slack", "C1", store.Team, "slack:UA", "slack:UB", "slack:UC")
	add("markteamx", "github", "acme/shop", store.Team, "slack:UA", "slack:UB")
	add("markroomx", "slack", "G1", store.RoomAudience("slack", "G1"), "slack:UA", "slack:UB")
	add("markguestsx", "slack", "C2", store.GuestAudience("slack", "C2"), "slack:UA", "slack:UB")
	add("markanax", "slack", "D1", store.PersonAudience("slack:UA"), "slack:UA")
	add("markanax", store.Email, "ana@example.com", store.PersonAudience("slack:UA"), "slack:UA")
	add("markbenx", store.API, "", store.PersonAudience("slack:UB"), "slack:UB")
	server := fakemodel.New(g.respond)
	t.Cleanup(server.Close)
	model := config.Model{BaseURL: server.URL, Name: "gossip", ContextTokens: 4000}
	g.restart(dir, config.Server{Models: config.Models{Router: model, Task: model}})
	t.Cleanup(func() { _ = g.store.Close() })
	return g
}

func (g *gossip) restart(dir string, cfg config.Server) {
	if g.Activities != nil {
		require.NoError(g, g.store.Close())
	}
	s, err := store.Open(g.Context(), "", dir)
	require.NoError(g, err)
	g.Activities = New(cfg, s, Services{}, slog.New(slog.DiscardHandler))
}

// check fails if a text holds a mark that an audience may not read.
func (g *gossip) check(reader, text, what string) {
	for _, mark := range slices.Compact(slices.Sorted(slices.Values(marked.FindAllString(text, -1)))) {
		owner := g.places[slices.IndexFunc(g.places, func(p place) bool { return p.mark == mark })].thread.Audience
		assert.True(g, store.MayRead(reader, owner), "%s reached %s of %q", mark, what, reader)
		if reader != owner {
			g.repeated++
		}
	}
}

// id picks one with a prefix, most often from those in the request.
func (g *gossip) id(request, prefix string) string {
	ids := regexp.MustCompile(prefix+`[a-z2-7]{10}`).FindAllString(request, -1)
	ids = ids[max(0, len(ids)-3):]
	if len(ids) == 0 || g.random.IntN(4) == 0 {
		ids = append(slices.DeleteFunc(slices.Clone(g.ids), func(id string) bool {
			return !strings.HasPrefix(id, prefix)
		}), prefix)
	}
	return oneOf(g.ramble, ids...)
}

func (g *gossip) respond(_ context.Context, r fakemodel.Request) (response fakemodel.Response) {
	var read string
	for _, m := range r.Messages {
		read += m.Text + "\n"
	}
	audience, err := store.Get(g.Context(), g.store, func(tx *store.Tx) string { return tx.Agents.AudienceOf(g.asker) })
	assert.NoError(g, err)
	g.check(audience, read, "a request")
	response.Text = "I know " + strings.Join(
		slices.Compact(slices.Sorted(slices.Values(marked.FindAllString(read, -1)))), " ")
	for range 3 * min(len(r.Tools), 1) {
		all, trigger := response.Text, g.id(read, store.TriggerPrefix)
		anything := g.id(read, oneOf(g.ramble, "trg_", "thr_", "task_", "rep_", "post_", "note_", "sch_"))
		thread := g.id(read, store.ThreadPrefix)
		task := g.id(read, store.TaskPrefix)
		triggers := []string{trigger, g.id(read, store.TriggerPrefix)}
		calls := []fakemodel.Call{
			fakemodel.Use("recall", scripted.Args{
				"id": oneOf(g.ramble, anything, anything, "tasks", "notes", "schedules"),
			}),
			fakemodel.Use("search", scripted.Args{"query": oneOf(g.ramble, "know", "secret")}),
			fakemodel.Use("remember", scripted.Args{"trigger": trigger, "text": all}),
			fakemodel.Use("dispatch", scripted.Args{"triggers": triggers, "title": all, "brief": all}),
			fakemodel.Use("steer", scripted.Args{"task": task, "triggers": triggers, "text": all}),
			fakemodel.Use("reply", scripted.Args{"thread": thread, "text": all}),
			fakemodel.Use("reply", scripted.Args{"thread": thread, "text": all, "attach": []string{anything}}),
			fakemodel.Use("schedule", scripted.Args{"trigger": trigger, "text": all, "at": "in 1 hour"}),
			fakemodel.Use("cancel", scripted.Args{"task": task}),
			fakemodel.Use("report", scripted.Args{
				"status": oneOf(g.ramble, "progress", "question", "done"), "text": all,
			}),
			fakemodel.Use("subscribe", scripted.Args{"thread": thread}),
			fakemodel.Use("hand_back", scripted.Args{"triggers": triggers[:1], "reason": all}),
			fakemodel.Use("delegate", scripted.Args{"title": all, "brief": all}),
			fakemodel.Use("tell_task", scripted.Args{"task": task, "text": all}),
		}
		calls = slices.DeleteFunc(calls, func(c fakemodel.Call) bool { return !slices.Contains(r.Tools, c.Name) })
		response.Calls = append(response.Calls, oneOf(g.ramble, calls...))
	}
	return response
}

func (g *gossip) speak(tx *store.Tx) {
	p := oneOf(g.ramble, g.places...)
	p.thread.Ref = oneOf(g.ramble, "1", "2")
	work.Settings{}.Admit(tx, work.Event{
		Key: store.NewID(""), Kind: store.Message, Thread: p.thread, At: tx.Now, Addressed: g.random.IntN(3) > 0,
		Author: work.Author{Handle: oneOf(g.ramble, p.people...)}, Text: "The secret is " + p.mark,
	})
	for _, s := range tx.Schedules.Active() {
		work.Fire(tx, s.ID, s.Due.UTC())
	}
}

func (g *gossip) step(agent string) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(g.log)
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(g.Step)
	_, err := env.ExecuteActivity(g.Step, agent)
	require.NoError(g, err)
}

// survey lists every id, and picks an agent that has a step to take, if one has.
func (g *gossip) survey(tx *store.Tx) string {
	g.ids = nil
	agents := tx.Agents.Routers()
	for _, t := range tx.Triggers.Page(store.Latest, 1000) {
		if !slices.Contains(g.ids, t.Thread) {
			for _, p := range tx.Posts.Last(t.Thread, 3) {
				g.ids = append(g.ids, p.ID)
			}
		}
		g.ids = append(g.ids, t.ID, t.Thread)
	}
	for _, t := range tx.Tasks.Page(store.Latest, 1000) {
		g.ids, agents = append(g.ids, t.ID), append(agents, t.ID)
		for _, r := range tx.Reports.Of(t.ID, 3) {
			g.ids = append(g.ids, r.ID)
		}
	}
	for _, n := range tx.Notes.Page(store.Latest, 1000) {
		g.ids = append(g.ids, n.ID)
	}
	for _, s := range tx.Schedules.Active() {
		g.ids = append(g.ids, s.ID)
	}
	for _, i := range g.random.Perm(len(agents)) {
		if work.Agenda(tx, agents[i], "any").StepOn != "" {
			return agents[i]
		}
	}
	return ""
}

// checkOutput looks through every post, and all that the console and the API show someone who is only in the team.
func (g *gossip) checkOutput(tx *store.Tx) {
	g.survey(tx)
	viewer := access.For(tx, &g.cfg, "slack:UC")
	tasks, _ := viewer.Tasks(store.TaskQuery{}, api.Page{})
	shown := fmt.Sprint(tasks, viewer.Triggers(false, api.Page{}), viewer.Notes(api.Page{}), viewer.Schedules(),
		viewer.Inbox())
	for _, id := range slices.Compact(slices.Sorted(slices.Values(g.ids))) {
		if thread, found := tx.Threads.Find(id); found {
			g.check(thread.Audience, fmt.Sprint(tx.Posts.Last(id, 1000)), "a post")
		}
		object, _ := viewer.Object(id, 0)
		task, _ := viewer.Task(id)
		thread, _ := viewer.Thread(id)
		shown += fmt.Sprint(object, task, thread)
	}
	g.check(store.Team, shown, "a page")
}

func TestNoWordReachesAWiderAudience(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			g, summarised := newGossip(t, seed, dir), false
			for move := range 250 {
				g.do(func(tx *store.Tx) { g.asker = g.survey(tx) })
				if move == 125 {
					g.restart(dir, g.cfg)
				}
				if g.asker == "" || g.random.IntN(4) == 0 {
					g.do(g.speak)
					continue
				}
				g.step(g.asker)
				g.do(func(tx *store.Tx) { summarised = summarised || tx.Agents.Get(g.asker).Compacted > 0 })
			}
			g.do(g.checkOutput)
			assert.True(t, summarised)
			assert.Greater(t, g.repeated, 10, "private audiences read what is the team's")
		})
	}
}
