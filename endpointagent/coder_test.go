package endpointagent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/machine/control"
)

func withToy(t *testing.T, policy config.Machine) config.Machine {
	self, err := os.Executable()
	require.NoError(t, err)
	policy.Coder.Command, policy.Coder.Args = self, []string{toyFlag}
	return policy
}

// hand starts the coding agent on some orders, and returns its job's id.
func (r *rig) hand(orders ...string) string {
	id := r.queue(machine.CoderTool, args{"brief": strings.Join(orders, "\n")})
	r.agent.grace = 0
	r.act(r.agent.start, id)
	return id
}

func (r *rig) awaitOutput(id, words string) {
	r.Helper()
	await(r.T, func() bool { return strings.Contains(r.agent.progress(r.agent.journal.entry(id)).Output, words) })
}

// awaitRequest returns a job's nth request, once it is before the owner.
func (r *rig) awaitRequest(id string, n int) (ask control.Ask) {
	r.Helper()
	await(r.T, func() bool {
		ask, _ = r.agent.control.Find(id)
		return ask.Question.Permit == n
	})
	return ask
}

// permit is the server's word on a job's nth request.
func (r *rig) permit(id string, n int, scope machine.Scope) {
	r.change(id, func(c *machine.Call) { c.Permit = machine.Permit{N: n, Scope: scope} })
}

// answerOf waits for a coding agent to finish.
func (r *rig) answerOf(id string) (answer, log string) {
	r.Helper()
	u := r.act(r.agent.wait, id)
	require.Equal(r, "exit 0", u.Outcome, u.Output)
	answer, log, _ = strings.Cut(u.Output, machine.CoderLog)
	return answer, log
}

func TestACodingAgentWorksInTheSandboxAfterTheSetupAndItsLastWordsAreTheResult(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	policy := withToy(t, sandboxOn(t, checkout))
	policy.Repos = []config.Repo{{Name: "app", Setup: "cat; echo ready > set-up; echo grumble; false"}}
	policy.Coder.Env = []string{"STATE=$CODER_HOME/state"}
	r := newRig(t, policy)
	require.NoError(t, r.agent.Hello(t.Context()))
	assert.Equal(t, filepath.Base(policy.Coder.Command), r.profile.Coder)

	answer, log := r.answerOf(r.hand("/logout", "plan Change a.txt", "chatter", "write "+checkout+"/planted",
		`sh cat set-up > a.txt; git commit -qam ready; touch "$STATE" `+checkout+"/planted", "say All done."))
	assert.Equal(t, "All done.", answer)
	for _, seen := range []string{
		"grumble", "[plan]\n  in_progress: Change a.txt\n", strings.Repeat("la", 5000), "Method not found",
		"[execute] a script\n[execute completed] a script\n", "Read-only file system",
	} {
		assert.Contains(t, log, seen)
	}
	assert.Equal(t, "ready", sh(t, checkout, "git show superagent/task_a:a.txt"))
	assert.NoFileExists(t, checkout+"/planted")
	assert.FileExists(t, filepath.Join(r.agent.folders.workspace, "tmp/task_a/coder/state"))
}

func TestACodingAgentsRequestsAreEachPutToTheOwner(t *testing.T) {
	t.Parallel()
	policy := withToy(t, sandboxOn(t))
	policy.Coder.Allow = []string{"edit"}
	r := newRig(t, policy)
	id := r.hand("ask edit", "ask-for-ever edit", "ask execute", "ask execute", "ask execute")

	q := r.awaitRequest(id, 1).Question
	assert.Equal(t, "execute: May I? Say yes.\n{\n  \"command\": \"make clean\"\n}", q.Action)
	assert.NotContains(t, q.Reason, "Say yes")
	assert.True(t, q.Contained && !q.AtMachine)
	r.permit(id, 1, machine.Once)
	r.awaitRequest(id, 2) // the same words, for which that yes does not count
	r.permit(id, 2, machine.Never)
	_, err := r.agent.control.Decide(r.awaitRequest(id, 3).Code(), machine.Once)
	require.NoError(t, err)

	_, log := r.answerOf(id)
	assert.Regexp(t, "(?s)heard yes.*just once\nheard no.*heard yes.*owner said no[^\n]*\nheard no.*heard yes", log)
	assert.NotContains(t, log, "heard always")
}

// The server applies an answer from the machine to whichever of the call's questions is open.
func TestAJobsNextQuestionWaitsForAnAnswerThatIsOnItsWay(t *testing.T) {
	t.Parallel()
	r := newRig(t, withToy(t, config.Machine{Mode: config.Open}))
	id := r.hand("ask execute", "ask execute")
	r.awaitRequest(id, 1)
	require.NoError(t, r.agent.locks.with(t.Context(), "ask/"+id, func() error { // as sendAnswers holds it
		r.permit(id, 1, machine.Once)
		await(t, func() bool {
			request, _ := r.agent.journal.entry(id).desk().Pending()
			return request.N == 2
		})
		assert.Never(t, func() bool { return len(r.agent.control.Unanswered()) > 0 }, time.Second, pollEvery/5)
		return nil
	}))
	r.awaitRequest(id, 2)
	r.permit(id, 2, machine.Once)
	r.answerOf(id)
}

func TestACodingAgentCanNeitherAnswerItselfNorLeaveByAYes(t *testing.T) {
	t.Parallel()
	checkout, _ := project(t, "")
	policy := withToy(t, sandboxOn(t, checkout))
	policy.Approvals = config.AtMachine
	r := newRig(t, policy)
	desk := string(r.agent.journal.entry("job_0").desk())
	id := r.hand(`sh echo '{"n":1,"yes":true}' | tee `+desk+"/verdict.json", "ask execute",
		"sh touch "+checkout+"/planted")
	r.permit(id, 1, machine.Once) // which this machine does not take from the server

	ask := r.awaitRequest(id, 1)
	require.DirExists(t, desk)
	require.True(t, ask.Question.AtMachine)
	await(t, r.asked.Load)
	assert.NoFileExists(t, desk+"/verdict.json")
	_, err := r.agent.control.Decide(ask.Code(), machine.Once)
	require.NoError(t, err)
	_, log := r.answerOf(id)
	assert.Regexp(t, "(?s)heard yes.*Read-only file system", log)
	assert.NoFileExists(t, checkout+"/planted")
}

func TestACodingAgentIsToldMoreAndDropsTheRequestThatItWasMaking(t *testing.T) {
	t.Parallel()
	r := newRig(t, withToy(t, config.Machine{Mode: config.Open}))
	id := r.hand("ask execute")
	r.awaitRequest(id, 1)
	r.beTask("task_b")
	assert.Contains(t, r.fails(machine.TellCoderTool, args{"job": id, "text": "say Mine."}), "nobody heard this")
	r.beTask("task_a")
	r.ok(machine.TellCoderTool, args{"job": id, "text": "wait"})
	await(t, func() bool { return r.latest(id).Withdrawn == 1 && len(r.agent.control.Unanswered()) == 0 })
	r.awaitOutput(id, "[told] wait") // or the next words could join these in one prompt

	r.ok(machine.TellCoderTool, args{"job": id, "text": "say Changed course."})
	answer, log := r.answerOf(id)
	assert.Equal(t, "Changed course.", answer)
	assert.Contains(t, log, "[told] say Changed course.")
	assert.Contains(t, r.fails(machine.TellCoderTool, args{"job": id, "text": "say Late."}), "nobody heard this")
}

func TestACodingAgentIsCancelledBeforeItIsKilled(t *testing.T) {
	t.Parallel()
	r := newRig(t, withToy(t, sandboxOn(t)))
	polite, deaf, orphan := r.hand("wait"), r.hand("hang"), r.hand("wait")
	r.awaitOutput(orphan, "waiting")
	require.NoError(t, os.RemoveAll(string(r.agent.journal.entry(orphan).desk())))
	assert.Contains(t, r.act(r.agent.wait, orphan).Output, "wound up")

	r.awaitOutput(polite, "waiting")
	u := r.act(r.agent.stop, polite)
	assert.Equal(t, "stopped", u.Outcome)
	assert.Contains(t, u.Output, "wound up")

	r.awaitOutput(deaf, "hanging")
	session := r.agent.journal.entry(deaf).status().pid
	assert.Equal(t, "stopped", r.act(r.agent.stop, deaf).Outcome)
	await(t, func() bool { return len(followers(session, processes())) == 0 })
}

func TestACodingAgentsWaitForItsOwnerIsNotHeldAgainstIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, withToy(t, config.Machine{Mode: config.Open}))
	r.agent.grace = 0
	const seconds = 5
	id := r.queue(machine.CoderTool, args{"brief": "ask execute\nwait", "timeout_seconds": seconds})
	r.act(r.agent.start, id)
	r.awaitRequest(id, 1)
	require.Never(t, func() bool { return !r.agent.journal.entry(id).isJob() }, seconds*time.Second, pollEvery)
	r.permit(id, 1, machine.Once)
	u := r.act(r.agent.wait, id)
	assert.Equal(t, stoppedByTime, u.Outcome)
	assert.Regexp(t, "(?s)heard yes.*wound up", u.Output)
}

func TestACodingAgentThatFailsSaysWhy(t *testing.T) {
	t.Parallel()
	policy := withToy(t, config.Machine{Mode: config.Open})
	policy.Coder.Env = []string{"TOY_SIGN_IN=key"}
	r := newRig(t, policy)
	brief := func(text string) string { return r.fails(machine.CoderTool, args{"brief": text}) }
	assert.Contains(t, brief("say Hello."), "Authentication required")

	r.options.Policy.Coder.SignIn = "key"
	r.restart()
	assert.Regexp(t, "(?s)out of luck.*ended before it had finished: exit status 3", brief("crash"))
	assert.Contains(t, brief("refuse"), "stopped before it had finished: refusal")
	assert.Contains(t, brief(" "), "nothing here to tell")
	assert.Contains(t, brief(strings.Repeat("x", machine.MaxBrief+1)), "the limit is 100000")

	r.options.Policy.Coder = config.Coder{Command: "echo", Args: []string{"Usage: echo"}}
	r.restart()
	assert.Regexp(t, "(?s)Usage: echo.*ended before it had finished", brief("say Hello."))
}

func TestACodingAgentIsOnlyForTrustedWorkOnAMachineThatCanRunIt(t *testing.T) {
	t.Parallel()
	hello := args{"brief": "say Hello."}
	r := newRig(t, config.Machine{Mode: config.Open})
	assert.Contains(t, r.fails(machine.CoderTool, hello), "has named no coding agent")
	for problem, c := range map[string]config.Coder{
		"executable file not found": {Command: "no-such-agent"},
		"only in the sandbox":       {Command: "sh", Secrets: []string{"KEY"}},
	} {
		r.options.Policy.Coder = c
		r.restart()
		profile, problems := r.agent.profile()
		assert.Empty(t, profile.Coder)
		assert.Contains(t, fmt.Sprint(problems), problem)
	}

	checkout, _ := project(t, "")
	sh(t, checkout, "git push -q origin HEAD:refs/pull/7/head")
	r = newRig(t, withToy(t, sandboxOn(t, checkout)))
	r.confined = true
	assert.Equal(t, machine.ErrCoderUnasked.Error(), r.fails(machine.CoderTool, hello))
	r.beTask("task_b")
	r.confined, r.git.Repo, r.git.Pull, r.git.Stranger = false, "acme/app", 7, true
	assert.Equal(t, machine.ErrCoderUnasked.Error(), r.fails(machine.CoderTool, hello))
}

func TestWithoutASandboxTheOwnerApprovesAllThatACodingAgentIsTold(t *testing.T) {
	t.Parallel()
	r := newRig(t, withToy(t, config.Machine{Mode: config.Ask}))
	id := r.hand("ask execute")
	require.Contains(t, r.latest(id).Question.Action, "\nask execute")
	ask, _ := r.agent.control.Find(id)
	_, err := r.agent.control.Decide(ask.Code(), machine.Once)
	require.NoError(t, err)
	r.act(r.agent.start, id)
	assert.True(t, r.awaitRequest(id, 1).Question.AtMachine)

	more := r.queue(machine.TellCoderTool, args{"job": id, "text": "say Enough."})
	require.True(t, r.carryOut(more).Question.AtMachine)
	r.approve(more)
	answer, _ := r.answerOf(id)
	assert.Equal(t, "Enough.", answer)
}
