package discord

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/contract"
)

func TestDiscordIsAChat(t *testing.T) {
	contract.Chat(t, func(t *testing.T) contract.ChatUnderTest {
		s := newStandIn(t)
		return contract.ChatUnderTest{
			Workspace: s, Config: s.settings(), Connect: Connect, Agent: agent, Ana: ana, Ben: ben, Mention: mention,
			Outsider: eve, OutsidersDM: evesDM, Pings: "<@" + ben + "> @everyone @here",
			Channel: general, ChannelName: "general", Room: room, AnasDM: anasDM,
		}
	})
}

const mention = "<@" + agent + ">"

func (s *standIn) settings() config.Server {
	return config.Server{People: []config.Person{{Name: "ana", Discord: ana}}, Discord: config.Discord{
		Token: token, APIURL: s.url + "/api/v10",
		Members: []string{ben}, TeamChannels: []string{general}, PrivateChannels: []string{room},
	}}
}

func (s *standIn) with(change func()) {
	s.Lock()
	defer s.Unlock()
	change()
}

func (s *standIn) await(what string, ready func() bool) {
	require.Eventually(s.t, func() (done bool) {
		s.with(func() { done = ready() })
		return done
	}, time.Minute, time.Millisecond, what)
}

func (s *standIn) Join(string) { s.await("a session", func() bool { return s.socket != nil }) }

func (s *standIn) Say(m contract.Message) contract.Message {
	s.Lock()
	defer s.Unlock()
	said := &posted{Message: m, channel: m.Place}
	if m.Parent != "" {
		said.channel = s.thread(m.Place, m.Parent)["id"].(string)
	}
	s.add(said)
	return said.Message
}

func (s *standIn) Repeat(m contract.Message) {
	s.with(func() { s.dispatch("MESSAGE_CREATE", s.shown(s.find(m.Ref))) })
}

func (s *standIn) Edit(m contract.Message) {
	s.with(func() {
		said := s.find(m.Ref)
		said.Text, said.edited = m.Text, time.Now()
		s.dispatch("MESSAGE_UPDATE", s.shown(said))
	})
}

func (s *standIn) Messages(place string) (found []contract.Message) {
	s.Lock()
	defer s.Unlock()
	for _, m := range s.messages {
		if shown := m.Message; m.Place == place {
			for _, b := range m.buttons {
				shown.Text += "\n[" + b.Label + ": " + b.Value + "]"
			}
			found = append(found, shown)
		}
	}
	return found
}

func (s *standIn) Choose(card contract.Message, who, label string) {
	s.with(func() {
		m, id := s.find(card.Ref), s.newID()
		i := slices.IndexFunc(m.buttons, func(b button) bool { return b.Label == label })
		require.GreaterOrEqual(s.t, i, 0, label)
		s.clicks[id] = "token" + id
		click := object{
			"id": id, "application_id": agent, "type": 3, "token": s.clicks[id], "version": 1, "channel_id": m.channel,
			"message": s.shown(m), "data": object{"component_type": 2, "custom_id": m.buttons[i].Value},
		}
		if s.channels[m.channel]["type"] == 1 {
			click["user"] = account(who)
		} else {
			click["guild_id"], click["member"] = guild, object{"user": account(who), "roles": []string{}, "permissions": "1024"}
		}
		s.dispatch("INTERACTION_CREATE", click)
	})
	s.await("the click to be acknowledged", func() bool { return len(s.clicks) == 0 })
}
