package watchdog

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"superagent/internal/store"
)

// vitalRoles are those without which no request is answered.
var vitalRoles = []string{"intake", "agents", "llm"}

const (
	aliveMark = "alive/"
	// leastLease keeps a busy machine from passing for a dead one.
	leastLease = 3 * time.Second
)

// Attest keeps saying in the store which vital roles this process plays, until ctx ends.
func Attest(ctx context.Context, s *store.Store, interval time.Duration, plays func(role string) bool) {
	roles := slices.DeleteFunc(slices.Clone(vitalRoles), func(role string) bool { return !plays(role) })
	for tick := time.Tick(interval / 3); len(roles) > 0; {
		_ = s.Do(ctx, func(tx *store.Tx) { // the probe tells of a store that is down
			for _, role := range roles {
				tx.Marks.Set(aliveMark+role, fmt.Sprint(tx.Now.Add(max(interval, leastLease))))
			}
		})
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// lapsed reports whether a role has been played, and no longer is.
func lapsed(tx *store.Tx, role string) bool {
	until, err := strconv.ParseInt(tx.Marks.Get(aliveMark+role), 10, 64)
	return err == nil && store.Time(until) < tx.Now
}
