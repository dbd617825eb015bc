package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Guard is a piece of the product without which a promise cannot be kept.
// A campaign on programs built without it shows that the checker can tell.
type Guard struct {
	Keeps Promise
	edits []edit
}

type edit struct{ file, old, new string }

// Guards are keyed by name.
var Guards = map[string]Guard{
	// The 503 for an event that could not be stored.
	"refusal": {NothingLost, []edit{
		{
			"webhooks/http.go", `"the event could not be stored; send it again", http.StatusServiceUnavailable`,
			`"", http.StatusOK`,
		},
	}},
	// The natural key by which a repeated event is known.
	"keys": {HeardOnce, []edit{
		{
			"internal/work/intake.go", "known, repeat := tx.Triggers.ByKey(e.Key)",
			"e.Key += store.NewID(\"\")\nknown, repeat := tx.Triggers.ByKey(e.Key)",
		},
	}},
	// The search for a post that an earlier attempt may have made.
	"lookback": {SaidOnce, []edit{{"activities/post.go", "Doubtful: post.Attempts > 1", "Doubtful: false"}}},
	// A machine's record of the calls that it has begun.
	"journal": {RunOnce, []edit{
		{"endpointagent/activities.go", "e := a.journal.find(id); e != nil", "e := a.journal.find(id); false"},
		{"endpointagent/journal.go", "if e := j.lookUp(id); e != nil", "if _ = os.RemoveAll(j.entry(id).dir); false"},
	}},
	// The search for a pull request that an earlier attempt may have opened.
	// GitHub refuses a second, so the task never ends.
	"adoption": {AllAnswered, []edit{{"internal/service/github/pulls.go", "range pulls {", "range pulls[:0] {"}}},
}

// patched returns what each file of the checkout becomes without the guard.
func (g Guard) patched(checkout string) (map[string]string, error) {
	files := map[string]string{}
	for _, e := range g.edits {
		path := filepath.Join(checkout, e.file)
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("a guard can be removed only from the top of a checkout: %w", err)
		}
		if n := strings.Count(string(text), e.old); n != 1 {
			return nil, fmt.Errorf("%s holds %q %d times, and should once", e.file, e.old, n)
		}
		files[path] = strings.Replace(string(text), e.old, e.new, 1)
	}
	return files, nil
}

// BuildWithout builds the programs into dir from the checkout in the working folder, which it leaves as it is.
func (g Guard) BuildWithout(ctx context.Context, dir string) error {
	checkout, cwdErr := os.Getwd()
	files, err := g.patched(checkout)
	if err := cmp.Or(cwdErr, err); err != nil {
		return err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range files {
		overlay.Replace[path] = filepath.Join(dir, filepath.Base(path))
		if err := os.WriteFile(overlay.Replace[path], []byte(text), 0o600); err != nil {
			return err
		}
	}
	listing := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(overlay)
	if err := cmp.Or(err, os.WriteFile(listing, text, 0o600)); err != nil {
		return err
	}
	build := exec.CommandContext(ctx, "go", "build", "-overlay", listing, "-tags=disable_grpc_modules,release",
		"-ldflags=-s -w", "-o", dir, "./cmd/superagent", "./cmd/superagent-machine")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build without the guard: %w: %s", err, out)
	}
	return nil
}
