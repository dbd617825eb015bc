package activities

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/teststore"
	"superagent/internal/view"
	"superagent/internal/work"
)

// rig is one task, whose model and machine a test plays by hand.
type rig struct {
	*ramble
	task string
	// window is how many bytes of messages the provider takes, if it has a limit.
	window int
	// refuses says whether the provider's filter stops a request.
	refuses func(scripted.Turn) bool

	calls     []fakemodel.Call
	seen      scripted.Turn
	summaries []string
}

func newRig(t *testing.T, contextTokens int) *rig {
	s := teststore.Open(t)
	d := &rig{ramble: &ramble{T: t}}
	server := fakemodel.New(d.respond)
	t.Cleanup(func() {
		server.Close()
		assert.Empty(t, server.Violations())
	})
	model := config.Model{BaseURL: server.URL, Name: "scripted", ContextTokens: contextTokens, Vision: new(true)}
	cfg := config.Server{Models: config.Models{Router: model, Task: model}}
	d.Activities = New(cfg, s, Services{}, slog.New(slog.DiscardHandler))
	d.do(func(tx *store.Tx) {
		trigger := work.Settings{}.Admit(tx, work.Event{
			Key: "1", Kind: store.Message, Text: "Mend it.", Addressed: true, At: tx.Now,
			Thread: store.Thread{Source: "slack", Place: "C1", Ref: "1.0"}, Author: work.Author{Handle: "slack:U1"},
		})
		m, _ := tx.Mail.To(store.Router, trigger.ID)
		m.Step = 1
		tx.Mail.Save(m)
		_, err := work.Dispatch(tx, store.Router, work.Order{Triggers: []string{trigger.ID}, Title: "Work"})
		require.NoError(t, err)
		d.task = tx.Tasks.Page(store.Latest, 1)[0].ID
	})
	return d
}

func (d *rig) respond(_ context.Context, r fakemodel.Request) fakemodel.Response {
	var text strings.Builder
	for _, m := range r.Messages {
		text.WriteString(m.Text)
	}
	switch turn := scripted.Read(r); {
	case d.window > 0 && text.Len() > d.window:
		return fakemodel.TooLong()
	case d.refuses != nil && d.refuses(turn):
		return fakemodel.ContentRefused()
	case turn.IsTask():
		d.seen = turn
		return fakemodel.Response{Text: "Onwards.", Calls: d.calls}
	}
	d.summaries = append(d.summaries, text.String())
	return fakemodel.Response{Text: "A summary."}
}

// turn takes a step in which the model makes some calls, and returns what it was shown.
func (d *rig) turn(agent string, calls ...fakemodel.Call) scripted.Turn {
	d.Helper()
	d.calls, d.seen = calls, scripted.Turn{}
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(slog.New(slog.DiscardHandler))
	env := suite.NewTestActivityEnvironment()
	env.RegisterActivity(d.Step)
	_, err := env.ExecuteActivity(d.Step, agent)
	require.NoError(d, err)
	require.NotEmpty(d, d.seen.Messages, "the model was not asked")
	return d.seen
}

// finish has the machine end an agent's first unfinished calls.
func (d *rig) finish(agent string, results ...machine.Update) {
	d.do(func(tx *store.Tx) {
		for i, call := range tx.Calls.Unfinished(agent)[:len(results)] {
			results[i].State, results[i].Outcome = machine.Done, "ok"
			require.NoError(d, work.Update(tx, nil, call.Machine, call.ID, results[i]))
		}
	})
}

func (d *rig) nudge(agent string) {
	d.do(func(tx *store.Tx) {
		tx.Mail.Add(store.Mail{Agent: agent, Kind: store.NudgeMail, Urgency: store.Normal})
	})
}

func reading(name any) fakemodel.Call {
	return scripted.Use("read_file", scripted.Args{"path": fmt.Sprint(name)})
}

// source is a file of about size bytes as a machine reads it.
func source(name string, size int) string {
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		fmt.Fprintf(&text, "%d|\tline of %s\n", n, name)
	}
	return text.String()
}

func linesOf(t scripted.Turn, kind string) []view.Line {
	return slices.DeleteFunc(slices.Clone(t.New), func(l view.Line) bool { return l.Kind != kind })
}

func guidesIn(t scripted.Turn) (guides string) {
	for _, line := range t.All {
		guides += line.Guide
	}
	return guides
}

func TestALargeResultIsReadWholeBeforeItIsSummarised(t *testing.T) {
	d := newRig(t, 40_000)
	d.turn(d.task, reading(0))
	for i := range 8 {
		name := fmt.Sprint("file", i)
		d.finish(d.task, machine.Update{Output: source(name, 40_000)})
		next := reading(i + 1)
		if i%3 == 1 { // so large a call that its own step must be summarised
			next = scripted.Use("write_file", scripted.Args{"path": name, "content": strings.Repeat("x", 90_000)})
		}
		jobs := linesOf(d.turn(d.task, next), "job")
		require.Len(t, jobs, 1)
		assert.Equal(t, source(name, 40_000), jobs[0].Text)
		assert.NotContains(t, strings.Join(d.summaries, ""), "line of "+name)
	}
	assert.NotEmpty(t, d.summaries)
}

func TestResultsThatCannotFitAreCutAndSayHowToReadOn(t *testing.T) {
	for name, c := range map[string]struct{ tokens, window int }{
		"a small context":                 {4000, 12_000},
		"a context smaller than was said": {128_000, 12_000},
	} {
		t.Run(name, func(t *testing.T) {
			d := newRig(t, c.tokens)
			d.window = c.window
			round := func(i int) []fakemodel.Call {
				return []fakemodel.Call{reading(i), reading("small"), scripted.Run("make")}
			}
			d.turn(d.task, round(0)...)
			guide := "First rule.\n" + strings.Repeat("Another rule.\n", 3000)
			for i := range 5 {
				d.finish(d.task, machine.Update{Output: source("big", 60_000), Guide: guide},
					machine.Update{Output: "1|small"},
					machine.Update{Output: strings.Repeat("noise\n", 9000) + "FAIL"})
				guide = ""
				turn := d.turn(d.task, round(i+1)...)
				jobs := linesOf(turn, "job")
				require.Len(t, jobs, 3)
				assert.True(t, strings.HasPrefix(source("big", 60_000), jobs[0].Text))
				assert.Contains(t, jobs[0].More, fmt.Sprint("read on with line=", strings.Count(jobs[0].Text, "\n")+1))
				assert.Equal(t, "1|small", jobs[1].Text)
				assert.True(t, strings.HasSuffix(jobs[2].Text, "FAIL"))
				assert.Regexp(t, `(?s)^First rule.*for the rest, read AGENTS.md`, guidesIn(turn))
			}
			assert.LessOrEqual(t, len(d.summaries), 10)
		})
	}
}

func TestALateResultIsCutToFitToo(t *testing.T) {
	d := newRig(t, 128_000)
	d.window = 12_000
	d.turn(d.task, reading("big"))
	d.nudge(d.task)
	d.turn(d.task)
	d.finish(d.task, machine.Update{Output: source("big", 60_000)})
	jobs := linesOf(d.turn(d.task), "job")
	require.Len(t, jobs, 1)
	assert.Contains(t, jobs[0].More, "read on with line=")
}

func TestGuidesSurviveEverySummaryWordForWord(t *testing.T) {
	d := newRig(t, 20_000)
	guides := []string{
		"## Instructions\n\nUse \"tabs\".\n\n## Skills\n\n- ship", "## Instructions, from lib\n\nNo globals.",
	}
	d.turn(d.task, reading(0))
	for i := range 12 {
		result := machine.Update{Output: source("a", 15_000)}
		if i < len(guides) {
			result.Guide = guides[i]
		}
		d.finish(d.task, result)
		shown := guidesIn(d.turn(d.task, reading(i+1)))
		for _, guide := range guides[:min(i+1, len(guides))] {
			assert.Equal(t, 1, strings.Count(shown, guide), "step %d: %s", i, guide)
		}
	}
	assert.Greater(t, len(d.summaries), 2)
}

func TestSubagentsShareGuidesWithTheirParentAndEachOther(t *testing.T) {
	d := newRig(t, 20_000)
	d.turn(d.task, reading("a"))
	d.finish(d.task, machine.Update{Guide: "top "})
	piece := scripted.Use("delegate", scripted.Args{"title": "A piece", "brief": "Do it."})
	d.turn(d.task, piece, piece)
	var left, right string
	d.do(func(tx *store.Tx) { left, right = tx.Tasks.Subagents(d.task)[0].ID, tx.Tasks.Subagents(d.task)[1].ID })

	assert.Equal(t, "top ", guidesIn(d.turn(left, reading("lib/a"))))
	d.finish(left, machine.Update{Guide: "nested"})
	d.nudge(d.task)
	for _, agent := range []string{left, right, d.task} {
		assert.Equal(t, "top nested", guidesIn(d.turn(agent, reading("b"))))
	}
	for i := 0; len(d.summaries) == 0; i++ {
		d.finish(right, machine.Update{Output: source("b", 15_000)})
		assert.Regexp(t, `^top \s*nested$`, guidesIn(d.turn(right, reading(i))))
	}
}

var picture = &machine.Image{MimeType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}

func imagesIn(t scripted.Turn) (counts []int) {
	for _, m := range t.Messages {
		if m.Images > 0 {
			counts = append(counts, m.Images)
		}
	}
	return counts
}

func TestAPictureFollowsItsResultInAUserMessage(t *testing.T) {
	d := newRig(t, 128_000)
	d.turn(d.task, reading("a.png"), reading("b.txt"), reading("late.png"))
	d.finish(d.task, machine.Update{Image: picture}, machine.Update{Output: "1|b"})
	d.nudge(d.task)
	turn := d.turn(d.task)
	last := turn.Messages[len(turn.Messages)-1]
	assert.Equal(t, "user", last.Role)
	assert.Equal(t, 1, last.Images)
	assert.Equal(t, linesOf(turn, "job")[0].ID, linesOf(turn, "picture")[0].ID)

	d.finish(d.task, machine.Update{Image: picture})
	many := slices.Repeat([]fakemodel.Call{reading("c.png")}, maxImages+1)
	assert.Equal(t, []int{1, 1}, imagesIn(d.turn(d.task, many...)))
	d.finish(d.task, slices.Repeat([]machine.Update{{Image: picture}}, len(many))...)
	turn = d.turn(d.task)
	assert.Equal(t, []int{maxImages}, imagesIn(turn))
	assert.Contains(t, linesOf(turn, "picture")[0].Text, "out of view")
}

func TestAPictureOrGuideThatTheProviderRefusesIsSetAsideAlone(t *testing.T) {
	for name, contentSize := range map[string]int{"in place": 1, "carried over a summary": 60_000} {
		t.Run(name, func(t *testing.T) {
			d := newRig(t, 20_000)
			d.refuses = func(t scripted.Turn) bool { return len(imagesIn(t)) > 0 || guidesIn(t) != "" }
			d.turn(d.task, reading(strings.Repeat("a", contentSize)))
			d.finish(d.task, machine.Update{Image: picture, Guide: "Poison."})
			d.do(func(tx *store.Tx) {
				tx.Mail.Add(store.Mail{Agent: d.task, Kind: store.NudgeMail, Note: "Innocent."})
			})
			turn := d.turn(d.task, reading(0))
			assert.True(t, turn.Has("nudge", "set aside") && turn.Has("nudge", "Innocent."))
			for i := range 5 {
				d.finish(d.task, machine.Update{Output: source("a", 15_000)})
				assert.True(t, d.turn(d.task, reading(i+1)).Has("job", "line of a"))
			}
		})
	}
}

func TestAnEditInNeitherFormNeverReachesAMachine(t *testing.T) {
	d := newRig(t, 128_000)
	edits := []scripted.Args{{"old": "a", "new": "b"}}
	d.turn(d.task, scripted.Use("edit_file", scripted.Args{"path": "a", "old": "a"}),
		scripted.Use("edit_file", scripted.Args{"path": "a", "edits": edits}))
	d.do(func(tx *store.Tx) {
		queued := tx.Calls.Unfinished(d.task)
		require.Len(t, queued, 1)
		assert.Contains(t, queued[0].Args, "edits")
	})
}
