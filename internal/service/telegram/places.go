package telegram

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"superagent/internal/identity"
	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

func (c *client) listed() []string { return slices.Concat(c.cfg.TeamGroups, c.cfg.PrivateGroups) }

func (c *client) isMember(id string) bool {
	return c.in.Names(identity.Handle(Source, id)) || slices.Contains(c.cfg.Members, id)
}

// isGroup tells a group's id from a person's, which is also that of their chat with the bot.
func isGroup(place string) bool { return strings.HasPrefix(place, "-") }

// place returns a chat with its audience. A bot cannot list a group's members, so only the settings
// make one the team's. One with a username is public, whatever they say.
func (c *client) place(id, username string) store.Thread {
	t := store.Thread{Source: Source, Place: id, Audience: store.GuestAudience(Source, id)}
	switch {
	case !isGroup(id) && c.isMember(id):
		t.Audience = store.PersonAudience(c.in.Team.People.Identify(identity.Handle(Source, id)))
	case !isGroup(id), username != "":
	case slices.Contains(c.cfg.TeamGroups, id):
		t.Audience = store.Team
	case slices.Contains(c.cfg.PrivateGroups, id):
		t.Audience = store.RoomAudience(Source, id)
	}
	return t
}

// survey keeps up with what changes when nobody says anything: the settings, and a group that turns public.
func (c *client) survey(ctx context.Context) {
	c.in.Every(ctx, 2*c.in.Config.Watchdog.Interval, "look up Telegram's groups", func() error {
		asked := store.Now()
		groups, err := c.groups(ctx)
		return errors.Join(err, c.in.Store.Do(ctx, func(tx *store.Tx) {
			for _, t := range tx.Threads.Places(Source, math.MaxInt32) {
				if !slices.Contains(c.listed(), t.Place) {
					work.NoteAudience(tx, c.place(t.Place, ""), asked)
				}
			}
			for _, g := range groups {
				work.NoteAudience(tx, c.place(fmt.Sprint(g.ID), g.Username), asked)
				tx.Marks.Set(store.PlaceMark(Source, fmt.Sprint(g.ID)), g.Title)
			}
		}))
	})
}

// groups returns the listed ones that the bot is in.
func (c *client) groups(ctx context.Context) (groups []*models.ChatFullInfo, err error) {
	for _, id := range c.listed() {
		group, err := c.api.GetChat(ctx, &bot.GetChatParams{ChatID: id})
		if err == nil {
			groups = append(groups, group)
		} else if failed := c.failure(err); !service.IsFinal(failed) {
			return groups, failed
		}
	}
	return groups, nil
}

// PlaceNamed looks only among the listed groups, since anyone may name a group and add the bot to it.
func (c *client) PlaceNamed(ctx context.Context, name string) (string, error) {
	groups, err := c.groups(ctx)
	for _, g := range groups {
		if id := fmt.Sprint(g.ID); id == name || strings.EqualFold(g.Title, strings.TrimPrefix(name, "#")) {
			return id, nil
		}
	}
	if err == nil {
		err = &service.Error{Err: fmt.Errorf("no listed Telegram group is named %s", name), Final: true}
	}
	return "", err
}
