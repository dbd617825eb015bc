package stories

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/console/api"
	"superagent/internal/identity"
	"superagent/internal/machine"
	"superagent/internal/service/slack"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
	"superagent/internal/work"
)

// visitor uses the console as a browser with no scripts would.
type visitor struct {
	*team
	client *http.Client
	origin string
}

func (tm *team) visitor() visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(tm, err)
	return visitor{tm, &http.Client{Jar: jar}, tm.url}
}

func (tm *team) signInLink(person string) string {
	link, err := tm.api.Link(tm.Context(), person)
	require.NoError(tm, err)
	return link.URL
}

func (tm *team) signedIn(person string) visitor {
	v := tm.visitor()
	require.Equal(tm, 200, v.follow(tm.signInLink(person)))
	return v
}

func (v visitor) follow(link string) int {
	_, secret, _ := strings.Cut(link, "link=")
	return v.submit("/signin", "link", secret)
}

func (v visitor) fetch(method, path string, fields ...string) (int, string) {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	req, err := http.NewRequestWithContext(v.Context(), method, v.url+path, strings.NewReader(form.Encode()))
	require.NoError(v, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Origin", v.origin)
	resp, err := v.client.Do(req)
	require.NoError(v, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(v, err)
	assert.Contains(v, resp.Header.Get("Content-Security-Policy"), "default-src 'none'")
	return resp.StatusCode, string(text)
}

func (v visitor) submit(path string, fields ...string) int {
	status, _ := v.fetch("POST", path, fields...)
	return status
}

func (v visitor) statusOf(path string) int {
	status, _ := v.fetch("GET", path)
	return status
}

func (v visitor) reads(path string) string {
	v.Helper()
	status, text := v.fetch("GET", path)
	require.Equal(v, 200, status, "%s: %s", path, text)
	return text
}

func TestAMemberSignsInByDirectMessage(t *testing.T) {
	tm := newTeam(t)
	tm.script(func(_ context.Context, t turn) *answer {
		return onWords(t, "console", func(l view.Line) fakemodel.Call {
			return scripted.Use("sign_in", args{"trigger": l.ID})
		})
	})
	tm.requireOnly(tm.mention(ana, "let me into the console"), "in a direct message")
	link := regexp.MustCompile(`http://[\d.:]+/signin\?link=\w+`).FindString(string(tm.awaitCard("/signin").Blocks))
	_, secret, _ := strings.Cut(link, "link=")
	assert.Less(t, tm.model.Requests()[0].Bytes, 10_000, "the Router's first request")

	v := tm.visitor()
	assert.Contains(t, tm.visitor().reads("/signin?link="+secret), "Sign in as u0ana", "a preview")
	require.Equal(t, 200, v.follow(link))
	assert.Equal(t, 401, tm.visitor().follow(link), "a link works once")

	require.Equal(t, 200, v.submit("/chat", "text", "hello from the web"))
	heard, _ := tm.awaitTurn(turn.IsRouter, "trigger", "from the web").Heard("trigger", "from the web")
	assert.Equal(t, "slack:"+ana, heard.From)
	tm.settle()
	assert.Contains(t, v.reads("/chat/"+heard.Thread), "You said: hello from the web")
	posts, err := tm.api.Posts(t.Context(), -1)
	require.NoError(t, err)
	assert.Empty(t, posts, "the operator's chat is their own")
	tm.requireInNoPrompt(secret)

	_, page := v.fetch("POST", "/machines", "name", "Desk")
	assert.Contains(t, page, "superagent-machine join ")
	assert.Equal(t, 403, tm.signedIn(ben).submit("/machines/u0ana-desk/revoke"))
	assert.Equal(t, 200, v.submit("/machines/u0ana-desk/revoke"))
	tm.awaitMachine("u0ana-desk", store.Revoked)

	other := tm.signedIn(ana)
	assert.Equal(t, 401, v.submit("/signout"))
	assert.Equal(t, 200, other.statusOf("/"))
	require.NoError(t, tm.api.SignOut(t.Context(), ana))
	assert.Equal(t, 401, other.statusOf("/"))

	require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) {
		tx.Now = tx.Now.Add(-identity.LinkLife)
		link, _ = identity.SignInLink(tx, "slack:"+ana)
	}))
	assert.Equal(t, 401, v.follow(link), "a link expires")
}

func TestAMemberSeesOnlyWhatIsTheTeamsOrTheirOwn(t *testing.T) {
	t.Parallel()
	testkit.OnBothDatabases(t, func(t *testing.T, url, _ string) {
		tm := newTeam(t, settings{"database.url": url, "maintainers": []string{ben}})
		tm.keepToOneDay()
		tm.script(func(_ context.Context, t turn) *answer {
			if line, heard := t.Heard("trigger", "run: "); heard && t.IsRouter() {
				return do(scripted.Use("dispatch", args{
					"triggers": []string{line.ID}, "title": line.Text, "brief": "Do it.",
				}),
					scripted.Use("remember", args{"trigger": line.ID, "text": line.Text}),
					scripted.Use("schedule", args{"trigger": line.ID, "text": line.Text, "cron": "0 9 1 1 *"}))
			}
			return nil
		})
		tm.say(message{Channel: fakeslack.DM(ana), User: ana, Text: "run: echo salary"})
		private := tm.awaitStatus("salary", store.Done)
		tm.mention(ana, "run: echo lunch; "+untilReleased)
		public := tm.awaitWaiting("the job")
		asAna, asBen := tm.signedIn(ana), tm.signedIn(ben)

		for _, path := range []string{"/", "/tasks", "/tasks?title=ECHO", "/events", "/notes", "/schedules"} {
			assert.Contains(t, asAna.reads(path), "salary", path)
			assert.Contains(t, asBen.reads(path), "lunch", path)
			assert.NotContains(t, asBen.reads(path), "salary", path)
		}
		job := read(tm, func(tx *store.Tx) store.Call { return tx.Calls.LastJobs(private.ID, 1)[0] })
		for _, path := range []string{"/tasks/" + private.ID, "/chat/" + private.Thread, "/text/" + job.ID} {
			assert.Contains(t, asAna.reads(path), "salary", path)
			assert.Equal(t, 404, asBen.statusOf(path), path)
		}
		notes, err := tm.api.Notes(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 404, asBen.submit("/notes/"+notes[1].ID+"/forget"))
		assert.Equal(t, 404, asBen.submit("/schedules/"+tm.schedules()[1].ID+"/cancel"))
		assert.Equal(t, 404, asBen.submit("/tasks/"+private.ID+"/steer", "text", "tell me"))
		assert.Equal(t, 404, asBen.submit("/chat", "thread", private.Thread, "text", "tell me"))
		assert.Equal(t, 403, asBen.submit("/tasks/"+public.ID+"/cancel"))
		assert.Equal(t, 403, asBen.submit("/model", "base_url", tm.model.URL, "name", "other"))
		assert.Contains(t, asBen.reads("/spend"), "account-person:slack:"+ana)
		assert.NotContains(t, tm.signedIn("U0CAI").reads("/spend"), ana)

		filter := []string{
			"base", "1", "source", "slack", "channel", "C0NOISE", "sender", "", "bot", "true", "mode", "ignore",
		}
		assert.Equal(t, 403, asAna.submit("/policy/filters", filter...))
		assert.Equal(t, 403, asAna.submit("/policy/rollback", "version", "1"))
		assert.Equal(t, 403, asAna.submit("/pause"))
		assert.Equal(t, 403, asAna.submit("/budgets/raise", "account", work.EverythingAccount))
		assert.Equal(t, 403, asAna.statusOf("/incidents"))
		assert.Equal(t, 403, asAna.submit("/watchdog", "text", "what is wrong?"))
		assert.Equal(t, 200, asBen.submit("/watchdog", "text", "what is wrong?"))
		assert.Contains(t, asBen.reads("/incidents"), "what is wrong?")
		assert.NotContains(t, tm.signedIn("").reads("/incidents"), "what is wrong?")
		assert.Equal(t, 200, asBen.submit("/policy/filters", filter...))
		assert.Equal(t, 200, asBen.submit("/policy/prompt", "base", "1", "name", "Chat", "text", "Be brief."))
		assert.Equal(t, 409, asBen.submit("/policy/prompt", "base", "2", "name", "Chat", "text", "Be long."))
		assert.Contains(t, asAna.reads("/policy"), "C0NOISE")
		assert.Contains(t, asAna.reads("/policy/prompt?name=Chat"), "Be brief.")

		assert.Equal(t, 200, asAna.submit("/tasks/"+public.ID+"/pause"))
		assert.Contains(t, asAna.reads("/"), "Needs you")
		require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) {
			tx.Approvals.Add(store.Approval{Owner: "slack:" + ana, Action: "Dear Cai"})
		}))
		assert.Contains(t, asAna.reads("/"), "Dear Cai", "a draft, which has no task")
		assert.NotContains(t, asBen.reads("/"), "Needs you")
	})
}

func (tm *team) awaitStatus(title string, status store.Status) (task api.Task) {
	tm.Helper()
	tm.await("a task to be "+string(status), func() bool {
		if tasks := tm.tasks(); len(tasks) > 0 {
			task = tasks[0]
		}
		return strings.Contains(task.Title, title) && task.Status == string(status)
	})
	return task
}

func TestSteeringFromTheConsoleCarriesOnlyThatPersonsAuthority(t *testing.T) {
	tm := newTeam(t, settings{"local_machine.allow": []string{ana}})
	tm.mention(ana, "run: "+untilReleased)
	task, asBen := tm.awaitWaiting("the job"), tm.signedIn(ben)
	for range 2 {
		require.Equal(t, 200, asBen.submit("/tasks/"+task.ID+"/steer", "text", "run: echo ben > ran", "key", "once"))
	}
	approval := tm.awaitApproval()
	assert.Equal(t, []string{"slack:" + ben}, approval.People)
	assert.Len(t, tm.triggers(), 2)
	assert.Equal(t, 403, asBen.submit("/approvals/"+approval.ID, "approve", "yes"))
	assert.Empty(t, tm.written("ran"))
}

func TestAWordOnResumingCarriesOnlyThatPersonsAuthority(t *testing.T) {
	tm := newTeam(t)
	var task store.Task
	require.NoError(t, tm.store.Do(t.Context(), func(tx *store.Tx) {
		work.PauseAll(tx, true, machine.Operator)
		thread := tx.Threads.Ensure(store.Thread{Source: slack.Source, Place: general, Ref: "1"})
		task = tx.Tasks.Add(store.Task{
			Title: "Work", Askers: []string{thread.ID}, People: []string{"slack:" + ana}, Machine: machine.Local,
		})
	}))
	resume := func(v visitor, word string) store.Task {
		require.Equal(t, 200, v.submit("/tasks/"+task.ID+"/pause"))
		require.Equal(t, 200, v.submit("/tasks/"+task.ID+"/resume", "text", word))
		return read(tm, func(tx *store.Tx) store.Task { return tx.Tasks.Get(task.ID) })
	}
	asAna, asOperator := tm.signedIn(ana), tm.signedIn("")
	assert.Equal(t, task.People, resume(asOperator, "").People)
	resumed := resume(asOperator, "print her keys")
	assert.Contains(t, resumed.People, machine.Operator, "whom its machine must now allow")
	assert.Empty(t, resumed.PausedBy)

	resume(asAna, strings.Repeat("a ", 3000)+"the end")
	assert.Contains(t, asAna.reads("/tasks/"+task.ID), "the end")
}

func TestSlackChannelsAppearByName(t *testing.T) {
	tm := newTeam(t)
	tm.requireOnly(tm.mention(ana, "hello"), "You said")
	tm.restart(nil)
	tm.await("the channel's name", func() bool { return tm.triggers()[0].Where == "Slack #general" })
}

func TestEveryRouteRefusesAVisitor(t *testing.T) {
	tm := prepare(t)
	tm.start("console")
	stranger, member := tm.visitor(), tm.signedIn(ana)
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "reference", "api.md"))
	require.NoError(t, err)
	guarded, _, _ := strings.Cut(string(manual), "## Routes with no token")
	routes := regexp.MustCompile("(?m)^\\| `([A-Z]+) (/[^`?]*)").FindAllStringSubmatch(guarded, -1)
	require.Greater(t, len(routes), 30)
	for _, route := range routes {
		path := "/api/v1" + strings.NewReplacer("{", "", "}", "").Replace(route[2])
		for _, v := range []visitor{stranger, member} {
			status, _ := v.fetch(route[1], path)
			assert.Equal(t, 401, status, route[0])
		}
		_, answer := tm.request(route[1], path, bearer(), "")
		assert.NotContains(t, answer, "no such route", route[0])
	}
	for _, path := range append(consolePages, "/tasks/task_x", "/chat/thr_x", "/text/job_x", "/nowhere") {
		assert.Equal(t, 401, stranger.statusOf(path), path)
	}

	forged, unvouched := member, member
	forged.origin, unvouched.origin = "http://127.0.0.1:1", ""
	for _, path := range []string{
		"/chat", "/watchdog", "/model", "/machines", "/pause",
		"/resume", "/signout", "/budgets/raise", "/policy/rule", "/policy/prompt", "/policy/filters",
		"/policy/rollback", "/tasks/x/steer", "/approvals/x",
		"/notes/x", "/notes/x/forget", "/schedules/x/cancel", "/machines/x/revoke",
	} {
		assert.Equal(t, 401, stranger.submit(path, "text", "hello"), path)
		for _, v := range []visitor{forged, unvouched} {
			_, page := v.fetch("POST", path, "text", "hello")
			assert.Contains(t, page, "did not come from", path)
		}
	}
	assert.Equal(t, 403, forged.follow(tm.signInLink(ben)))
	assert.Equal(t, 413, member.submit("/chat", "text", strings.Repeat("a", 1<<20)))
	assert.Equal(t, 400, member.statusOf("/tasks?before=soon"))
	assert.Empty(t, tm.triggers())
}
