package feishu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"superagent/internal/service"
	"superagent/internal/store"
)

const messagesPath = "/open-apis/im/v1/messages"

func messagePath(id string) string { return messagesPath + "/" + url.PathEscape(id) }

// message is one as the API gives it.
type message struct {
	ID     string `json:"message_id"`
	Chat   string `json:"chat_id"`
	Root   string `json:"root_id"`
	Parent string `json:"parent_id"`
	// Topic is set for a message that is in one, or began one. A reply that only quotes has none.
	Topic    string     `json:"thread_id"`
	Kind     string     `json:"msg_type"`
	Created  store.Time `json:"create_time,string"`
	Changed  store.Time `json:"update_time,string"`
	Deleted  bool
	Updated  bool
	Sender   sender
	Body     struct{ Content string }
	Mentions []mention
}

type sender struct {
	// ID is a person's open id, or an app's id. BotID is the open id of that app's bot.
	ID     string
	BotID  string `json:"open_bot_id"`
	Type   string `json:"sender_type"`
	Tenant string `json:"tenant_key"`
	Name   string `json:"sender_name"`
}

// mention says whom Key stands for in a message's text.
type mention struct{ Key, ID, Name string }

// thread is the message that began m's, whether by a topic or by quoting.
func (m message) thread() string { return cmp.Or(m.Root, m.ID) }

// messageKey leaves out the event's id, which a second delivery need not share.
func messageKey(chat, id string) string { return Source + "/" + chat + "/" + id }

func (m message) key() string { return messageKey(m.Chat, m.ID) }

// changeKey is the key of the event that made m what it now is.
func (m message) changeKey() string {
	switch {
	case m.Deleted:
		return m.key() + "/deletion"
	case m.Updated:
		return fmt.Sprint(m.key(), "/edit/", int64(m.Changed))
	}
	return m.key()
}

func (c *client) message(ctx context.Context, id string) (message, error) {
	var answer struct{ Items []message } // forwarded messages follow the one that holds them
	err := c.call(ctx, request{
		method: http.MethodGet, path: messagePath(id), query: query{"with_sender_name": {"true"}}, into: data(&answer),
	})
	if err != nil {
		return message{}, err
	}
	i := slices.IndexFunc(answer.Items, func(m message) bool { return m.ID == id })
	if i < 0 {
		return message{}, &service.Error{Err: errors.New("there is no message " + id), Final: true, Settled: true}
	}
	return answer.Items[i], nil
}

// history returns what a "chat" or a "thread" holds from a moment on, newest first.
// A chat's leaves out the replies in its topics.
func (c *client) history(ctx context.Context, kind, id string, since store.Time) ([]message, error) {
	q := query{
		"container_id_type": {kind}, "container_id": {id}, "sort_type": {"ByCreateTimeDesc"}, "page_size": {"50"},
		"with_sender_name": {"true"},
	}
	if kind == "chat" { // a thread takes no range
		q.Set("start_time", fmt.Sprint(since.UTC().Unix()))
	}
	return list(ctx, c, messagesPath, q, func(m message) bool { return m.Created < since })
}

// inOrder returns each message once, oldest first.
func inOrder(messages []message) []message {
	slices.SortFunc(messages, func(a, b message) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	})
	return slices.CompactFunc(messages, func(a, b message) bool { return a.ID == b.ID })
}
