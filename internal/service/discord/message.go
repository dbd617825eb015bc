package discord

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/disgoorg/disgo/discord"

	"superagent/internal/work"
)

// message is as much of one as is read. The library's own type refuses a whole page for one new kind of button.
type message struct {
	ID, Content string
	Channel     string `json:"channel_id"`
	Type        discord.MessageType
	Author      user
	Webhook     string    `json:"webhook_id"`
	Edited      time.Time `json:"edited_timestamp"`
	Mentions    []user
	Roles       []string `json:"mention_roles"`
	Attachments []attachment
	Embeds      []struct {
		Type, Title, Description, URL string
		Fields                        []struct{ Name, Value string }
	}
	Reference reference                   `json:"message_reference"`
	Parent    *message                    `json:"referenced_message"`
	Forwarded []struct{ Message message } `json:"message_snapshots"`
}

type reference struct {
	Message string `json:"message_id"`
	// MustExist is true unless it is sent.
	MustExist bool `json:"fail_if_not_exists"`
}

type user struct {
	ID, Username string
	Name         string `json:"global_name"`
	Bot          bool
}

func (u user) name() string { return cmp.Or(u.Name, u.Username) }

type attachment struct {
	Filename, URL string
	MimeType      string `json:"content_type"`
	Size          int
}

// isSaid leaves out Discord's own notices, such as that someone joined.
func (m message) isSaid() bool {
	return m.Type == discord.MessageTypeDefault || m.Type == discord.MessageTypeReply
}

// text writes each of the agent's mentions as its name. A page's preview is left out, since anyone can write one.
func (m message) text(agent []string) string {
	var names []string
	for _, mention := range agent {
		names = append(names, mention, work.Name)
	}
	for _, u := range m.Mentions {
		names = append(names, "<@"+u.ID+">", "@"+u.name(), "<@!"+u.ID+">", "@"+u.name())
	}
	lines := []string{strings.NewReplacer(names...).Replace(m.Content)}
	for _, e := range m.Embeds {
		if e.Type == "rich" && m.Author.Bot {
			lines = append(lines, e.Title, e.URL, e.Description)
			for _, f := range e.Fields {
				lines = append(lines, f.Name+": "+f.Value)
			}
		}
	}
	for _, f := range m.Forwarded {
		lines = append(lines, "[forwarded]", "> "+strings.ReplaceAll(f.Message.text(nil), "\n", "\n> "))
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (m message) files() []attachment {
	files := m.Attachments
	for _, f := range m.Forwarded {
		files = slices.Concat(files, f.Message.Attachments)
	}
	return files
}

// An id counts the milliseconds since 2015, above 22 other bits.
const epoch, idShift = 1_420_070_400_000, 22

// idTime is zero for what is no id.
func idTime(id string) time.Time {
	n, err := strconv.ParseUint(id, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(int64(n>>idShift) + epoch)
}

func idAt(t time.Time) string { return strconv.FormatInt(max(0, t.UnixMilli()-epoch)<<idShift, 10) }
