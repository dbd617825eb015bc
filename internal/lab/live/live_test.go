package live

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
)

// narrow is a model whose server takes only so many bytes.
func narrow(window int) fakemodel.Script {
	return func(_ context.Context, r fakemodel.Request) fakemodel.Response {
		t := scripted.Read(r)
		asked, found := t.Heard("trigger", "How many lamps")
		switch _, path, _ := strings.Cut(asked.Text, "the file "); {
		case t.IsRouter() && r.Bytes > window:
			return fakemodel.TooLong()
		case found && t.IsRouter():
			return scripted.Do(scripted.Dispatch(asked))
		case found && t.IsTask():
			return scripted.Do(scripted.Use("read_file", scripted.Args{"path": path}))
		}
		return scripted.Plain(t)
	}
}

func play(t *testing.T, script fakemodel.Script, mostTokens int) (string, error) {
	server := fakemodel.New(script)
	defer server.Close()
	model := config.Defaults().Model
	model.BaseURL, model.Name = server.URL, "scripted"
	var out strings.Builder
	err := Run(t.Context(), Options{
		Dir: t.TempDir(), Models: config.Models{Router: model, Task: model, Watchdog: model},
		MostTokens: mostTokens, Out: &out,
	})
	return out.String(), err
}

func TestARequestAndAnOverflowAreShownStepByStep(t *testing.T) {
	out, err := play(t, narrow(30_000), 20_000)
	require.NoError(t, err, out)
	for _, shown := range []string{
		"called dispatch", "called read_file", "called report",
		"request: passed", "the model summarised it", "overflow: passed",
	} {
		assert.Contains(t, out, shown)
	}
}

func TestAGuessAndAnEndlessWindowBothFail(t *testing.T) {
	_, err := play(t, func(_ context.Context, r fakemodel.Request) fakemodel.Response {
		return scripted.Plain(scripted.Read(r))
	}, 2000)
	require.ErrorContains(t, err, "no reply gave the number")
	assert.ErrorContains(t, err, "caused no overflow")
}
