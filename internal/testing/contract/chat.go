package contract

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
	"superagent/webhooks"
)

// Message is one message, as people see it.
type Message struct {
	// Parent is the Ref of the first message of its thread, unless it is that one.
	Place, Parent, Ref string
	Author             string
	// Text includes whatever comes with it.
	Text  string
	Files []File
	Seen  bool
	// Pings is set if the service would notify anyone of it for its text, whatever their settings for the place.
	Pings bool
}

// File is one that comes with a message.
type File struct{ Name, MimeType, Content string }

// Workspace is a chat from the side of its people.
type Workspace interface {
	// Join has the service send its events to a server's address.
	Join(url string)
	// Say returns m with its Ref. Repeat has the service deliver it again.
	Say(m Message) Message
	Repeat(m Message)
	// Edit gives an earlier message m's text.
	Edit(m Message)
	// Messages lists all that a place holds, in order.
	Messages(place string) []Message
	// Choose has an account answer a card with one of its labels: by its button, or as the card says to.
	Choose(card Message, account, label string)
}

// ChatUnderTest is a chat's connector, with a workspace for it.
type ChatUnderTest struct {
	Workspace
	Config  config.Server
	Connect webhooks.Connect
	// Agent, Ana and Ben are accounts. Mention is how a message addresses the agent.
	Agent, Ana, Ben, Mention string
	// Outsider is an account that can write to the agent, in OutsidersDM, and is not one of the team.
	Outsider, OutsidersDM string
	// Pings is a text that would notify Ben and everyone, if a person posted it.
	Pings string
	// Channel is open to the team, and named ChannelName. Room is private, and AnasDM is hers with the agent.
	Channel, ChannelName, Room, AnasDM string
}

type chatTest struct {
	*server
	ChatUnderTest
}

// Chat runs the suite for a chat. Each case has a workspace of its own.
func Chat(t *testing.T, prepare func(*testing.T) ChatUnderTest) {
	for name, test := range map[string]func(chatTest){
		"hears a request once":      chatTest.hearsOnce,
		"says who can read a place": chatTest.knowsAudiences,
		"keeps a thread together":   chatTest.followsThreads,
		"posts once":                chatTest.postsOnce,
		"asks one person":           chatTest.asksOnePerson,
		"hears an edit":             chatTest.hearsEdits,
		"gives outsiders no say":    chatTest.distrustsOutsiders,
		"carries files both ways":   chatTest.carriesFiles,
		"pings nobody":              chatTest.pingsNobody,
		"posts a long text whole":   chatTest.postsLongTexts,
		"shows progress in place":   chatTest.showsProgress,
		"finds a place by name":     chatTest.findsPlaces,
		"refuses strangers":         chatTest.refusesStrangers,
	} {
		t.Run(name, func(t *testing.T) {
			chat := prepare(t)
			s := start(t, chat.Config, chat.Connect)
			require.Equal(t, store.Chat, s.connector.Service.Medium)
			chat.Join(s.url)
			test(chatTest{s, chat})
		})
	}
}

// handle is how the server knows the person with an account.
func (c chatTest) handle(account string) string {
	return identity.People(c.Config.People).Identify(identity.Handle(c.connector.Service.Source, account))
}

func (c chatTest) ask(place, words string) Message {
	return c.Say(Message{Place: place, Author: c.Ana, Text: c.Mention + " " + words})
}

// posts are the agent's messages in a place.
func (c chatTest) posts(place string) []Message {
	return slices.DeleteFunc(c.Messages(place), func(m Message) bool { return m.Author != c.Agent })
}

func (c chatTest) hearsOnce() {
	c.Repeat(c.ask(c.Channel, "count the lamps"))
	c.Say(Message{Place: c.Channel, Author: c.Ben, Text: "lunch?"})
	request, _ := c.heard("count the lamps")
	chatter, _ := c.heard("lunch?")
	assert.Equal(c, work.Name+" count the lamps", request.Text)
	assert.Equal(c, c.handle(c.Ana), request.Person)
	assert.Equal(c, store.Explicit, request.Verdict)
	assert.Equal(c, store.Ignore, chatter.Verdict)
	c.do(func(tx *store.Tx) { assert.Len(c, saying(tx, "count the lamps"), 1) })
	c.flush()
	assert.True(c, c.Messages(c.Channel)[0].Seen)
}

func (c chatTest) knowsAudiences() {
	for place, want := range map[string]string{
		c.Channel: "",
		c.Room:    store.RoomAudience(c.connector.Service.Source, c.Room),
		c.AnasDM:  store.PersonAudience(c.handle(c.Ana)),
	} {
		c.ask(place, "said in "+place)
		_, thread := c.heard("said in " + place)
		assert.Equal(c, want, thread.Audience)
	}
}

func (c chatTest) followsThreads() {
	first := c.ask(c.Channel, "count the lamps")
	_, thread := c.heard("count the lamps")
	c.do(func(tx *store.Tx) {
		work.Notify(tx, thread.ID, "key", "Seven.", service.Attachment{Name: "list.txt", Text: "lamp 7"})
	})
	c.flush()
	require.Len(c, c.posts(c.Channel), 1, "a short attachment is inside its message")
	post := c.posts(c.Channel)[0]
	assert.Equal(c, first.Ref, post.Parent)
	assert.Contains(c, post.Text, "lamp 7")

	c.Repeat(post)
	c.Say(Message{Place: c.Channel, Parent: first.Ref, Author: c.Ana, Text: "and the chairs"})
	followUp, _ := c.heard("and the chairs")
	assert.Equal(c, thread.ID, followUp.Thread)
	assert.Equal(c, store.Explicit, followUp.Verdict, "it needs no mention")
	c.do(func(tx *store.Tx) { assert.Empty(c, saying(tx, "Seven."), "the agent does not hear itself") })
}

func (c chatTest) postsOnce() {
	c.ask(c.Channel, "count the lamps")
	_, thread := c.heard("count the lamps")
	c.sendTwice(thread, "Seven.")
	assert.Len(c, c.posts(c.Channel), 1)
}

func (c chatTest) asksOnePerson() {
	const job = "job_clean"
	c.ask(c.Channel, "clean up")
	request, thread := c.heard("clean up")
	c.do(func(tx *store.Tx) {
		task := tx.Tasks.Add(store.Task{
			Title: "Clean up", Askers: []string{thread.ID}, People: []string{request.Person},
		})
		tx.Machines.Put(store.Machine{Name: "laptop", Owner: request.Person})
		tx.Calls.Add(store.Call{ID: job, Agent: task.ID, Machine: "laptop", State: store.Starting})
		asking := machine.Update{
			State: machine.Asking, Question: &machine.Question{Reason: "May it?", Action: "make clean"},
		}
		assert.NoError(c, work.Update(tx, c.Config.People, "laptop", job, asking))
	})
	c.flush()
	require.Len(c, c.posts(c.AnasDM), 1)
	card := c.posts(c.AnasDM)[0]
	assert.Contains(c, card.Text, "make clean")

	c.Choose(card, c.Ben, "Deny")
	c.Choose(card, c.Ana, "Approve")
	c.await("only its owner's answer to count", func(tx *store.Tx) bool {
		return tx.Calls.Get(job).Approved == "make clean"
	})
	c.flush()
	cards := slices.DeleteFunc(c.posts(c.AnasDM), func(m Message) bool {
		return !strings.Contains(m.Text, "make clean")
	})
	require.Len(c, cards, 1, "the card is edited in place")
	assert.Contains(c, cards[0].Text, "This was approved.")
}

func (c chatTest) findsPlaces() {
	c.ask(c.Channel, "hello")
	chat, isChat := c.connector.Sender.(service.Chat)
	require.True(c, isChat)
	for _, written := range []string{c.ChannelName, c.Channel} {
		place, err := chat.PlaceNamed(c.Context(), written)
		require.NoError(c, err)
		assert.Equal(c, c.Channel, place)
	}
	_, err := chat.PlaceNamed(c.Context(), "nowhere")
	assert.True(c, service.IsFinal(err), "%v", err)
}

// Typed returns what a card with no buttons says to type for a label.
func Typed(card Message, label string) string {
	_, rest, _ := strings.Cut(card.Text, label+": say ")
	return regexp.MustCompile(`(yes|no) \w+( task| always)?`).FindString(rest)
}
