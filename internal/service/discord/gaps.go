package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/gateway"
	"github.com/disgoorg/disgo/rest"

	"superagent/internal/service"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	// heardMark holds, as an id, the last moment before which no message is missing.
	heardMark = "discord/heard"
	// clockSlack allows for a clock that is ahead of Discord's, and for events on their way.
	clockSlack = time.Minute
	// A request that is older than longestGap is more likely to surprise than to help.
	longestGap = 24 * time.Hour
	maxPlaces  = 500
	pageSize   = 100
)

// catchUp takes in what was said since the last moment that is sure. At the first start there is none.
func (c *client) catchUp(ctx context.Context) error {
	var heard string
	var known []store.Thread
	err := c.in.Store.Read(ctx, func(tx *store.Tx) error {
		heard, known = tx.Marks.Get(heardMark), tx.Threads.Places(Source, maxPlaces)
		return nil
	})
	if err != nil {
		return err
	}
	channels, err := c.survey(ctx, known)
	if err != nil || heard == "" {
		return err
	}
	since := slices.MaxFunc([]time.Time{idTime(heard).Add(-clockSlack), time.Now().Add(-longestGap)}, time.Time.Compare)
	for _, ch := range channels {
		if !ch.isDM() && idTime(ch.LastMessage).Before(since) {
			continue
		}
		err := c.history(ctx, ch.ID, since, func(_ message, raw json.RawMessage) error {
			return c.accept(ctx, dispatch{Type: gateway.EventTypeMessageCreate, Data: raw})
		})
		if err != nil && !service.IsFinal(err) { // the bot may not read every channel
			return err
		}
	}
	return nil
}

// survey lists the channels and live threads of the bot's servers, and the known DMs, which Discord does not list.
// On the way it stores the known places' names, and their audiences, which the settings may have changed.
func (c *client) survey(ctx context.Context, known []store.Thread) (all []channel, err error) {
	var guilds []struct{ ID string }
	if err := c.get(ctx, &guilds, rest.GetCurrentUserGuilds); err != nil {
		return nil, err
	}
	for _, guild := range guilds {
		var channels []channel
		var active struct{ Threads []channel }
		err := cmp.Or(c.get(ctx, &channels, rest.GetGuildChannels, guild.ID),
			c.get(ctx, &active, rest.GetActiveGuildThreads, guild.ID))
		if err != nil && !service.IsFinal(err) {
			return nil, err
		}
		all = slices.Concat(all, channels, active.Threads)
	}
	for _, ch := range all {
		c.channels.Store(ch.ID, ch)
	}
	var places []channel
	for _, id := range slices.Concat(c.listed(), placesOf(known)) {
		ch, err := c.channel(ctx, id)
		if err != nil && !service.IsFinal(err) {
			return nil, err
		}
		places = append(places, ch)
		if ch.isDM() {
			all = append(all, ch)
		}
	}
	return all, c.in.Store.Do(ctx, func(tx *store.Tx) {
		for _, ch := range places {
			if ch.ID != "" {
				work.NoteAudience(tx, c.thread(ch, ""), tx.Now)
			}
			if ch.Name != "" {
				tx.Marks.Set(store.PlaceMark(Source, ch.ID), "#"+ch.Name)
			}
		}
	})
}

func placesOf(threads []store.Thread) (ids []string) {
	for _, t := range threads {
		ids = append(ids, t.Place)
	}
	return ids
}

// history visits a channel's messages since a moment, oldest first.
func (c *client) history(
	ctx context.Context, channel string, since time.Time, visit func(message, json.RawMessage) error,
) error {
	for after := idAt(since); ; {
		var page []json.RawMessage
		query := discord.QueryValues{"after": after, "limit": pageSize}
		if err := c.call(ctx, rest.GetMessages.Compile(query, channel), nil, &page); err != nil {
			return err
		}
		for _, raw := range slices.Backward(page) {
			var m message
			_ = json.Unmarshal(raw, &m) // a field of a new shape leaves the others
			if err := visit(m, raw); err != nil {
				return err
			}
			after = m.ID
		}
		if len(page) < pageSize {
			return nil
		}
	}
}
