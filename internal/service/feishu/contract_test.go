package feishu

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/contract"
)

const mentionOfBot = "@_user_1"

func TestTheChatContract(t *testing.T) {
	t.Parallel()
	contract.Chat(t, func(t *testing.T) contract.ChatUnderTest {
		s := newStandIn(t)
		return contract.ChatUnderTest{
			Workspace: s, Connect: Connect, Config: s.settings(),
			Agent: bot, Ana: ana, Ben: ben, Mention: mentionOfBot, Outsider: eve, OutsidersDM: evesDM,
			Channel: general, ChannelName: "general", Room: room, AnasDM: anasDM,
			Pings: `<at user_id="all"></at><at id=ou_ben></at>`,
		}
	})
}

// The stand-in, from the side of its people.

func (s *standIn) Join(string) {}

// write adds a message, and sends no event of it.
func (s *standIn) write(m contract.Message) *stored {
	s.mu.Lock()
	defer s.mu.Unlock()
	said := &stored{
		chat: m.Place, parent: m.Parent, author: m.Author, kind: "text", content: encode(object{"text": m.Text}),
	}
	if strings.Contains(m.Text, mentionOfBot) {
		said.mentions = []string{bot}
	}
	for _, f := range m.Files {
		if strings.HasPrefix(f.MimeType, "image/") {
			said.kind, said.content = "image", encode(object{"image_key": s.keep("image", f.Content)})
		} else {
			said.kind, said.content = "file", encode(object{"file_key": s.keep("file", f.Content), "file_name": f.Name})
		}
	}
	return s.add(said, true)
}

func (s *standIn) Say(m contract.Message) contract.Message {
	m.Ref = s.write(m).id
	s.Repeat(m)
	return m
}

func (s *standIn) Repeat(m contract.Message) {
	var said *stored
	s.locked(func() { said = s.find(m.Ref) })
	s.push(received, s.eventOf(said))
}

// Edit sends no event, since Feishu has none.
func (s *standIn) Edit(m contract.Message) {
	s.locked(func() {
		said := s.find(m.Ref)
		said.content = encode(object{"text": m.Text})
		said.changed = max(time.Now().UnixMilli(), said.created+1, said.changed+1)
	})
}

func (s *standIn) recall(m contract.Message) {
	s.locked(func() { s.find(m.Ref).recalled = true })
	s.push("im.message.recalled_v1", object{
		"message_id": m.Ref, "chat_id": m.Place, "recall_time": "1615380573411", "recall_type": "message_owner",
	})
}

func (s *standIn) Messages(place string) (list []contract.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if m.chat == place {
			drawn, err := s.show(m)
			assert.NoError(s.t, err)
			list = append(list, drawn.Message)
		}
	}
	return list
}

func (s *standIn) Choose(card contract.Message, account, label string) {
	var drawn shown
	s.locked(func() { drawn, _ = s.show(s.find(card.Ref)) })
	require.Contains(s.t, drawn.buttons, label)
	s.push("card.action.trigger", object{
		"operator": object{"tenant_key": tenantOf(account), "open_id": account}, "token": "c-" + rand.Text(),
		"action": object{"tag": "button", "value": drawn.buttons[label]}, "host": "im_message",
		"context": object{"open_message_id": card.Ref, "open_chat_id": card.Place},
	})
}
