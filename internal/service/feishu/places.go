package feishu

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	chatsPath = "/open-apis/im/v1/chats"
	direct    = "p2p"
)

// chat is a group or a direct chat.
type chat struct {
	ID       string `json:"chat_id"`
	Name     string
	Mode     string `json:"chat_mode"`
	Type     string `json:"chat_type"`
	Approval string `json:"membership_approval"`
	// External is nil if Feishu does not say.
	External *bool
}

func (c chat) internal() bool { return c.External != nil && !*c.External }

// audience is who can read a group. One that is not known to be internal may have outsiders in it.
func (c chat) audience() string {
	switch {
	case !c.internal():
		return store.GuestAudience(Source, c.ID)
	case c.Type == "public" && c.Approval == "no_approval_required":
		return store.Team
	}
	return store.RoomAudience(Source, c.ID)
}

// describe asks afresh, since a group may just have turned private, and records a group's name and readers.
func (r *receiver) describe(ctx context.Context, id string) (chat, error) {
	c, asked := chat{ID: id}, store.Now()
	path := chatsPath + "/" + url.PathEscape(id)
	err := r.client.call(ctx, request{method: http.MethodGet, path: path, into: data(&c)})
	if passing(err) != nil || c.Mode == direct {
		return c, err
	}
	return c, r.in.Store.Share(ctx, c.audience(), func(tx *store.Tx) {
		place := store.Thread{Source: Source, Place: id, Audience: c.audience()}
		if known, _, _ := work.AudienceAt(tx, place); isPersons(known) {
			c.Mode = direct // one that Feishu would not describe
			return
		}
		work.NoteAudience(tx, place, asked)
		if c.Name != "" {
			tx.Marks.Set(store.PlaceMark(Source, id), c.Name)
		}
	})
}

// groups lists those that the bot is in. Feishu lists no direct chats.
func (c *client) groups(ctx context.Context) ([]chat, error) {
	return list(ctx, c, chatsPath, query{"page_size": {"100"}}, func(chat) bool { return false })
}

// PlaceNamed returns the id of the group with a name. An outsider can name a group, so theirs go only by id.
func (c *client) PlaceNamed(ctx context.Context, name string) (string, error) {
	if strings.HasPrefix(name, "oc_") {
		return name, nil
	}
	groups, err := c.groups(ctx)
	if err != nil {
		return "", err
	}
	groups = slices.DeleteFunc(groups, func(g chat) bool { return !g.internal() || !strings.EqualFold(g.Name, name) })
	if len(groups) != 1 {
		err := fmt.Errorf("the bot is in %d internal groups named %q; give a group's id", len(groups), name)
		return "", &service.Error{Err: err, Final: true}
	}
	return groups[0].ID, nil
}

func isPersons(audience string) bool { return strings.HasPrefix(audience, store.PersonAudience("")) }
