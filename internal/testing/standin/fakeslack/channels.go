package fakeslack

import (
	"slices"
	"strings"
)

// channels lists the channels that have a message. C0RANDOM is named random.
func (s *Server) channels() object {
	var ids []string
	list := []object{}
	for _, m := range s.messages {
		if !isDM(m.Channel) && !slices.Contains(ids, m.Channel) {
			ids = append(ids, m.Channel)
			list = append(list, s.describe(m.Channel))
		}
	}
	return object{"channels": list, "response_metadata": object{"next_cursor": ""}}
}

func channelName(id string) string { return strings.ToLower(id[min(2, len(id)):]) }

// info describes a channel that has a message. The app is in those where it has one, and C0ARCHIVED is archived.
func (s *Server) info(id string) object {
	if !slices.ContainsFunc(s.messages, func(m *Message) bool { return m.Channel == id }) {
		return refuse("channel_not_found")
	}
	return object{"channel": s.describe(id)}
}

func (s *Server) describe(id string) object {
	member := slices.ContainsFunc(s.messages, func(m *Message) bool { return m.Channel == id && m.User == BotUser })
	return object{
		"id": id, "name": channelName(id), "is_private": s.isPrivate(id),
		"is_im": isDM(id), "is_ext_shared": s.shared[id],
		"is_member": member, "is_archived": id == "C0ARCHIVED",
	}
}

func (s *Server) isPrivate(id string) bool { return strings.HasPrefix(id, "G") != s.converted[id] }

// ConvertChannel makes an open channel private, or a private one open. It keeps its id.
func (s *Server) ConvertChannel(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.converted[id] = !s.converted[id]
}
