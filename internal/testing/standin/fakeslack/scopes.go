package fakeslack

import "strings"

// SetScopes sets the scopes that Slack lists in the headers of its answers.
func (s *Server) SetScopes(scopes ...string) { s.scopes.Store(new(strings.Join(scopes, ","))) }
