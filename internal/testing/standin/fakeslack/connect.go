package fakeslack

import (
	"slices"
	"strings"
)

// ShareChannel shares a channel with another workspace. Its events then give only the ids of files.
func (s *Server) ShareChannel(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shared[id] = true
}

// asPushed returns a message as an event shows it. The Web API shows it whole.
func (s *Server) asPushed(m *Message) *Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m == nil || !s.shared[m.Channel] {
		return m
	}
	pushed := *m
	pushed.Files = nil
	for _, f := range m.Files {
		pushed.Files = append(pushed.Files, File{ID: f.ID, Mode: "file_access", Access: "check_file_info"})
	}
	return &pushed
}

func (s *Server) fileInfo(id string) object {
	if scopes := s.scopes.Load(); scopes != nil && !slices.Contains(strings.Split(*scopes, ","), "files:read") {
		return refuse("missing_scope")
	}
	if s.files[id] == nil {
		return refuse("file_not_found")
	}
	return object{"file": *s.files[id]}
}
