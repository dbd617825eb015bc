package workers

import (
	"cmp"
	"context"

	"superagent/internal/store"
)

const tokenMark = "api/token"

// shareToken has replicas on PostgreSQL agree on a generated API token: the first one's.
func (s *Server) shareToken(ctx context.Context) error {
	if s.cfg.Database.URL == "" || !s.cfg.TokenIsGenerated() {
		return nil
	}
	var token string
	err := s.store.Do(ctx, func(tx *store.Tx) {
		token = cmp.Or(tx.Marks.Get(tokenMark), s.cfg.HTTP.Token)
		tx.Marks.Set(tokenMark, token)
	})
	if err != nil {
		return err
	}
	return s.cfg.ReplaceToken(token)
}
