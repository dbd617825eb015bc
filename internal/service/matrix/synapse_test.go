package matrix

import (
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/testkit"
	"superagent/internal/testing/teststore"
	"superagent/webhooks"
)

// TestOnSynapse holds all that needs a real homeserver, since one is slow to start.
func TestOnSynapse(t *testing.T) {
	synapse := testkit.StartSynapse(t)
	t.Run("goes on after an outage", func(t *testing.T) { newScene(t, synapse).outlastsAnOutage() })
	// The rest have accounts of their own, and leave the server up.
	t.Run("the chat contract", func(t *testing.T) {
		t.Parallel()
		chatContract(t, synapse)
	})
	for name, test := range map[string]func(*scene){
		"starts with no history":           (*scene).startsWithNoHistory,
		"answers invitations":              (*scene).answersInvitations,
		"sets an old request aside":        (*scene).distrustsTimes,
		"fills a gap":                      (*scene).fillsAGap,
		"follows a room's readers":         (*scene).followsReaders,
		"explains encryption once":         (*scene).explainsEncryption,
		"takes edits and deletions":        (*scene).takesChanges,
		"reads replies with their context": (*scene).readsReplies,
		"finds or makes a direct chat":     (*scene).findsDirectChats,
		"posts once with a new token":      (*scene).postsOnce,
		"sends what is too long as files":  (*scene).sendsLongThings,
		"keeps a card from models":         (*scene).keepsCardsFromModels,
		"checks its settings":              (*scene).checksSettings,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newScene(t, synapse))
		})
	}
}

// team is fresh accounts. Ana is in people, Ben in members, and Eve in neither.
type team struct {
	agent, ana, ben, eve *testkit.MatrixUser
	cfg                  config.Server
}

func newTeam(t *testing.T, synapse *testkit.Synapse) team {
	suffix := "-" + strings.ToLower(rand.Text()[:8])
	account := func(name string) *testkit.MatrixUser { return synapse.Account(t, name+suffix) }
	p := team{agent: account("agent"), ana: account("ana"), ben: account("ben"), eve: account("eve")}
	p.cfg = config.Server{
		Matrix: config.Matrix{URL: synapse.URL, User: p.agent.ID, Token: p.agent.Token, Members: []string{p.ben.ID}},
		People: []config.Person{{Name: "ana", Matrix: p.ana.ID}},
	}
	return p
}

// scene is a connector whose syncs a test makes itself, so that it knows what each one holds.
type scene struct {
	*testing.T
	team
	synapse *testkit.Synapse
	db      *store.Store
	r       *receiver
}

func newScene(t *testing.T, synapse *testkit.Synapse) *scene {
	db := teststore.Open(t)
	s := &scene{T: t, team: newTeam(t, synapse), synapse: synapse, db: db}
	s.restart()
	return s
}

// restart is a new process, with the same store and the settings as they now are.
func (s *scene) restart() {
	in := webhooks.NewIntake(s.cfg, s.db, slog.New(slog.NewTextHandler(s.Output(), nil)))
	require.NoError(s, in.Connect(s.Context(), Connect))
	client, err := newClient(in)
	require.NoError(s, err)
	s.r = newReceiver(client)
}

func (s *scene) sync() {
	s.Helper()
	require.NoError(s, s.r.sync(s.Context()))
}

// joined returns a room once the agent has taken its invitation and heard of its joining.
func (s *scene) joined(room string) string {
	s.sync()
	s.sync()
	return room
}

func (s *scene) do(fn func(*store.Tx)) { require.NoError(s, s.db.Do(s.Context(), fn)) }

// triggers lists them all, oldest first.
func (s *scene) triggers() (all []store.Trigger) {
	s.do(func(tx *store.Tx) { all = tx.Triggers.Page(store.Latest, 1000) })
	slices.Reverse(all)
	return all
}

func (s *scene) texts() (texts []string) {
	for _, t := range s.triggers() {
		texts = append(texts, t.Text)
	}
	return texts
}

func (s *scene) trigger(ref string) (t store.Trigger, thread store.Thread) {
	s.Helper()
	all := s.triggers()
	i := slices.IndexFunc(all, func(t store.Trigger) bool { return t.Ref == ref })
	require.GreaterOrEqual(s, i, 0, "%s was not heard", ref)
	s.do(func(tx *store.Tx) { thread = tx.Threads.Get(all[i].Thread) })
	return all[i], thread
}

type object = map[string]any

func setState(by *testkit.MatrixUser, room, kind string, content object) {
	by.Do("PUT", "/rooms/"+room+"/state/"+kind, content, nil)
}
