package endpointagent

import (
	"context"
	"os"
	"slices"
	"strings"

	"superagent/endpointagent/internal/mirrors"
	"superagent/endpointagent/internal/sandbox"
)

// CheckSandbox says why commands cannot be sandboxed on this computer, if they cannot.
func CheckSandbox() error { return sandbox.Check() }

// ServiceEnv returns the variables that name the owner's proxy, certificates and mirrors, which a service
// would not get by itself. extra is what the machine's policy adds to the environment.
func ServiceEnv(ctx context.Context, extra []string) (env [][2]string) {
	tools, _ := mirrors.Owner{Env: append(os.Environ(), extra...)}.Find(ctx) // the worker logs what fails
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); mirrors.Matters(name) || slices.Contains(tools.Uses, name) {
			env = append(env, [2]string{name, value})
		}
	}
	return env
}
