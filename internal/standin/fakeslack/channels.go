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
			list = append(list, object{"id": m.Channel, "name": strings.ToLower(m.Channel[min(2, len(m.Channel)):])})
		}
	}
	return object{"channels": list, "response_metadata": object{"next_cursor": ""}}
}
