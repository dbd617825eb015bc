package matrix

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/testkit"
	"superagent/webhooks"
)

func chatContract(t *testing.T, synapse *testkit.Synapse) {
	contract.Chat(t, func(t *testing.T) contract.ChatUnderTest {
		w := &workspace{t: t, team: newTeam(t, synapse)}
		name, _, _ := strings.Cut(w.agent.ID[1:], ":")
		w.channel, w.room, w.dm = w.ana.Room(w.agent.ID, w.ben.ID), w.ana.Room(w.agent.ID), w.ana.DM(w.agent.ID)
		w.ben.Join(w.channel)
		w.ana.Do("PUT", "/directory/room/%23"+name+":"+testkit.SynapseName, object{"room_id": w.channel}, nil)
		w.cfg.Matrix.TeamRooms = []string{w.channel}
		// The agent would decline Eve's invitation, so this is a chat from before it was set up.
		evesDM := w.eve.DM(w.agent.ID)
		w.agent.Join(evesDM)
		return contract.ChatUnderTest{
			Workspace: w, Config: w.cfg, Connect: w.connect,
			Agent: w.agent.ID, Ana: w.ana.ID, Ben: w.ben.ID, Mention: w.agent.ID,
			Channel: w.channel, ChannelName: name, Room: w.room, AnasDM: w.dm,
			Outsider: w.eve.ID, OutsidersDM: evesDM, Pings: "@room " + w.ben.ID,
		}
	})
}

type workspace struct {
	t *testing.T
	team
	channel, room, dm string
	store             *store.Store
	// start is the position before anything was said.
	start string
}

func (w *workspace) connect(in *webhooks.Intake) (webhooks.Connector, error) {
	w.store = in.Store
	return Connect(in)
}

func (w *workspace) Join(string) {
	require.Eventually(w.t, func() bool {
		w.start, _ = store.Get(w.t.Context(), w.store, func(tx *store.Tx) string {
			return tx.Marks.Get(positionMark(w.agent.ID))
		})
		return w.start != ""
	}, time.Minute, 10*time.Millisecond)
}

func (w *workspace) user(account string) *testkit.MatrixUser {
	return map[string]*testkit.MatrixUser{w.ana.ID: w.ana, w.ben.ID: w.ben, w.eve.ID: w.eve}[account]
}

func (w *workspace) Say(m contract.Message) contract.Message {
	if m.Text != "" {
		m.Ref = w.user(m.Author).Say(m.Place, m.Parent, m.Text)
	}
	for _, f := range m.Files {
		m.Ref = w.user(m.Author).Upload(m.Place, m.Parent, f.Name, f.MimeType, f.Content)
	}
	return m
}

// Repeat sets the position back, so that everything comes again.
func (w *workspace) Repeat(contract.Message) {
	require.NoError(w.t, w.store.Do(w.t.Context(), func(tx *store.Tx) {
		tx.Marks.Set(positionMark(w.agent.ID), w.start)
	}))
}

func (w *workspace) Edit(m contract.Message) { w.user(m.Author).Edit(m.Place, m.Ref, m.Text) }

func (w *workspace) Messages(place string) (list []contract.Message) {
	pinged := highlights(w.ben)
	for _, m := range w.ana.Messages(place) {
		seen := contract.Message{
			Place: place, Parent: m.Thread, Ref: m.ID, Author: m.Sender, Text: m.Text,
			Seen: len(m.Reactions) > 0, Pings: slices.Contains(pinged, m.ID),
		}
		if m.File != "" {
			seen.Files = []contract.File{{Name: m.Text, Content: w.ana.Download(m.File)}}
		}
		list = append(list, seen)
	}
	return list
}

// highlights lists the messages that Synapse's push rules took to mention someone.
func highlights(u *testkit.MatrixUser) (ids []string) {
	var page struct {
		Notifications []struct {
			Event struct {
				ID string `json:"event_id"`
			}
		}
	}
	u.Do("GET", "/notifications?only=highlight", nil, &page)
	for _, n := range page.Notifications {
		ids = append(ids, n.Event.ID)
	}
	return ids
}

func (w *workspace) Choose(card contract.Message, account, label string) {
	if account == w.ana.ID {
		w.ana.Say(card.Place, card.Parent, contract.Typed(card, label))
	} else {
		w.user(account).Say(w.channel, "", w.agent.ID+" "+contract.Typed(card, label))
	}
}
