package workers

import (
	"context"
	"time"

	"superagent/internal/upkeep/retention"
)

const expireEvery = 6 * time.Hour

func (s *Server) expire(ctx context.Context) {
	for again := true; again; again = wait(ctx, expireEvery) {
		removed, err := retention.Sweep(ctx, s.store, s.cfg.Retention, time.Now())
		if removed > 0 {
			s.log.Info("removed what had expired", "items", removed)
		}
		if err != nil && ctx.Err() == nil {
			s.log.Warn("could not remove what has expired", "error", err)
		}
	}
}
