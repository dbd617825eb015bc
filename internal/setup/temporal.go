package setup

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/temporal/cluster"
	"superagent/internal/work"
)

const temporalTime = 10 * time.Second

func checkTemporal(ctx context.Context, cfg config.Server) []Finding {
	if cfg.Temporal.Embedded() {
		return []Finding{outcome("Temporal", "embedded in the server", nil, "")}
	}
	id, known := storeID(ctx, cfg)
	settings, err := cluster.Resolve(cfg.Temporal)
	if err == nil {
		err = reachTemporal(ctx, settings, id)
	}
	if errors.Is(err, cluster.ErrForeign) && !known {
		err = nil
	}
	advice := "Check temporal.address and its credentials, and that temporal.namespace exists."
	if errors.Is(err, cluster.ErrForeign) {
		advice = cluster.ForeignAdvice
	}
	return []Finding{outcome("Temporal", "the namespace "+settings.Namespace+" at "+settings.Address, err, advice)}
}

func reachTemporal(ctx context.Context, settings config.Temporal, storeID string) error {
	c, err := cluster.Dial(settings, slog.New(slog.DiscardHandler), nil)
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, temporalTime)
	defer cancel()
	_, err = cluster.Claimed(ctx, c, storeID)
	return err
}

// storeID cannot know the id while PostgreSQL is down, which checkStore reports.
func storeID(ctx context.Context, cfg config.Server) (id string, known bool) {
	s, err := store.OpenExisting(ctx, cfg.Database.URL, cfg.DataDir)
	if err != nil {
		return "", cfg.Database.URL == ""
	}
	defer s.Close()
	id, err = store.Get(ctx, s, func(tx *store.Tx) string { return tx.Marks.Get(work.IDMark) })
	return id, err == nil
}
