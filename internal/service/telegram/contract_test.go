package telegram

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/contract"
)

const mention = "@acme_bot"

func TestTelegramIsAChat(t *testing.T) {
	contract.Chat(t, func(t *testing.T) contract.ChatUnderTest {
		s := newStandIn(t)
		return contract.ChatUnderTest{
			Workspace: s, Config: s.settings(), Connect: Connect, Agent: agent, Ana: ana, Ben: ben, Mention: mention,
			Outsider: eve, OutsidersDM: eve, Pings: "@ben_dev @admin",
			Channel: general, ChannelName: "general", Room: room, AnasDM: ana,
		}
	})
}

func (s *standIn) settings() config.Server {
	return config.Server{People: []config.Person{{Name: "ana", Telegram: ana}}, Telegram: config.Telegram{
		Token: token, APIURL: s.url,
		Members: []string{ben}, TeamGroups: []string{general}, PrivateGroups: []string{room},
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

func (s *standIn) Join(string) {}

func (s *standIn) Say(m contract.Message) contract.Message { return s.sayWith(m, nil) }

func (s *standIn) sayWith(m contract.Message, extra object) contract.Message {
	s.Lock()
	defer s.Unlock()
	said := &posted{Message: m, extra: extra}
	s.add(said)
	s.push("message", s.shown(said))
	return said.Message
}

func (s *standIn) Repeat(m contract.Message) {
	s.with(func() { s.push("message", s.shown(s.find(m.Place, m.Ref))) })
}

func (s *standIn) Edit(m contract.Message) {
	s.with(func() {
		said := s.find(m.Place, m.Ref)
		said.Text, said.extra = m.Text, object{"edit_date": time.Now().Unix()}
		s.push("edited_message", s.shown(said))
	})
}

func (s *standIn) Messages(place string) (found []contract.Message) {
	s.Lock()
	defer s.Unlock()
	for _, m := range s.messages {
		if shown := m.Message; m.Place == place {
			for _, b := range m.buttons {
				shown.Text += "\n[" + b.Text + ": " + b.Data + "]"
			}
			found = append(found, shown)
		}
	}
	return found
}

func (s *standIn) Choose(card contract.Message, who, label string) {
	s.with(func() {
		m, id := s.find(card.Place, card.Ref), fmt.Sprint(s.lastUpdate)
		i := slices.IndexFunc(m.buttons, func(b button) bool { return b.Text == label })
		require.GreaterOrEqual(s.t, i, 0, label)
		s.clicks[id] = true
		s.push("callback_query", object{
			"id": id, "from": account(who), "message": s.shown(m), "chat_instance": "1", "data": m.buttons[i].Data,
		})
	})
	s.await("the click to be acknowledged", func() bool { return len(s.clicks) == 0 })
}
