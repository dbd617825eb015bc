package stories

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

func TestImportsRunOneWay(t *testing.T) {
	for pkg, forbidden := range map[string][]string{
		"./workflows":              {"superagent/activities", "superagent/internal/store", "superagent/internal/llm"},
		"./activities":             {"superagent/workflows", "superagent/webhooks", "superagent/workers"},
		"./webhooks":               {"go.temporal.io/", "superagent/activities"},
		"./endpointagent":          {"superagent/internal/store", "go.temporal.io/server"},
		"./cmd/superagent-machine": {"superagent/internal/store", "superagent/internal/work\n", "go.temporal.io/server", "superagent/internal/testing/standin"},
		"./workers":                {"go.temporal.io/server"},
		"./cmd/superagent":         {"superagent/internal/testing/standin", "superagent/internal/testing/testkit"},
	} {
		list := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg)
		list.Dir = testkit.Root()
		out, err := list.Output()
		require.NoError(t, err)
		for _, prefix := range forbidden {
			assert.False(t, strings.Contains(string(out), "\n"+prefix), "%s must not link %s", pkg, prefix)
		}
	}
}
