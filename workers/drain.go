package workers

import (
	"context"
	"sync"
	"time"
)

// runUntilDrain is run for a loop that takes work from Temporal, and so stops first.
func (s *Server) runUntilDrain(loop func(context.Context)) {
	s.working = append(s.working, together(s.ctx, loop))
}

// drain fails readiness and lets the work in hand finish. Events are still taken in meanwhile.
func (s *Server) drain() {
	if !s.draining.Swap(true) && s.URL != "" {
		time.Sleep(s.cfg.Shutdown.Notice)
	}
	var stopping sync.WaitGroup
	for _, stop := range s.working {
		stopping.Go(stop)
	}
	stopping.Wait()
}

// together starts loops, and returns what ends them and waits for them.
func together(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}
