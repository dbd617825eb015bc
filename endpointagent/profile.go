package endpointagent

import (
	"context"
	"runtime"

	"superagent/internal/machine"
)

// Hello tells the server what the machine is like. Call it before the worker starts.
func (a *Agent) Hello(ctx context.Context) error {
	policy := a.options.Policy
	return a.options.Link.Hello(ctx, machine.Profile{System: runtime.GOOS + "/" + runtime.GOARCH, Mode: policy.Mode, Allow: policy.Allow})
}
