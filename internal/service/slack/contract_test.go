package slack_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service/slack"
	"superagent/internal/testing/contract"
	"superagent/internal/testing/standin/fakeslack"
)

func TestTheChatContract(t *testing.T) {
	contract.Chat(t, func(t *testing.T) contract.ChatUnderTest {
		fake := fakeslack.New()
		t.Cleanup(fake.Close)
		fake.SetUser(fakeslack.User{ID: "U0EVE", Guest: true})
		settings := config.Slack{
			BotToken: fakeslack.BotToken, SigningSecret: fakeslack.SigningSecret, APIURL: fake.URL(),
		}
		return contract.ChatUnderTest{
			Workspace: workspace{t, fake}, Connect: slack.Connect,
			Config: config.Server{Slack: settings, Watchdog: config.Watchdog{Interval: time.Minute}},
			Agent:  fakeslack.BotUser, Ana: "U0ANA", Ben: "U0BEN", Mention: fakeslack.Mention,
			Channel: "C0GENERAL", ChannelName: "general", Room: "G0SECRET", AnasDM: fakeslack.DM("U0ANA"),
			Outsider: "U0EVE", OutsidersDM: fakeslack.DM("U0EVE"), Pings: "<!channel> <@U0BEN>",
		}
	})
}

type workspace struct {
	t    *testing.T
	fake *fakeslack.Server
}

func (w workspace) Join(url string) { w.fake.SendTo(url + "/webhooks/slack") }

func (w workspace) Say(m contract.Message) contract.Message {
	said := fakeslack.Message{Channel: m.Place, ThreadTS: m.Parent, User: m.Author, Text: m.Text}
	for _, f := range m.Files {
		said.Files = append(said.Files, fakeslack.File{Name: f.Name, MimeType: f.MimeType, Content: f.Content})
	}
	said, err := w.fake.Say(said)
	require.NoError(w.t, err)
	m.Ref = said.TS
	return m
}

func (w workspace) stored(m contract.Message) fakeslack.Message {
	return w.fake.Messages(func(other fakeslack.Message) bool { return other.TS == m.Ref })[0]
}

func (w workspace) Repeat(m contract.Message) { require.NoError(w.t, w.fake.Announce(w.stored(m))) }

func (w workspace) Edit(m contract.Message) { require.NoError(w.t, w.fake.Change(w.stored(m), m.Text)) }

func (w workspace) Messages(place string) (list []contract.Message) {
	for _, m := range w.fake.Messages(func(m fakeslack.Message) bool { return m.Channel == place }) {
		seen := contract.Message{
			Place: place, Parent: m.ThreadTS, Ref: m.TS,
			Author: m.User, Text: m.Text + string(m.Blocks), Seen: len(m.Reactions) > 0,
			Pings: regexp.MustCompile(`<[@!]|"type":"(user|broadcast)"`).MatchString(m.Text + string(m.Blocks)),
		}
		for _, f := range m.Files {
			seen.Files = append(seen.Files, contract.File{Name: f.Name, Content: f.Content})
		}
		list = append(list, seen)
	}
	return list
}

func (w workspace) Choose(card contract.Message, account, label string) {
	require.NoError(w.t, w.fake.Click(w.stored(card), account, label))
}
