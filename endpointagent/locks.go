package endpointagent

import (
	"context"
	"sync"
)

// locks has a lock for every name.
type locks struct{ held sync.Map }

// with runs fn once nobody else holds the name.
func (l *locks) with(ctx context.Context, name string, fn func() error) error {
	mine := make(chan struct{})
	for {
		theirs, taken := l.held.LoadOrStore(name, mine)
		if !taken {
			defer close(mine)
			defer l.held.Delete(name)
			return fn()
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
