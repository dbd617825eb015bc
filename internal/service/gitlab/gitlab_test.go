package gitlab

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
	"superagent/internal/testing/contract"
	"superagent/webhooks"
)

func start(t *testing.T) (*standIn, contract.RunningForge) {
	t.Parallel()
	s := newStandIn(t)
	f := contract.StartForge(t, s.underTest())
	// The next poll is minutes away, so none takes a fault that is meant for another call.
	f.Await("the first poll", func(tx *store.Tx) bool { return tx.Marks.Get("gitlab/last/web/shop") != "" })
	s.Join(f.URL)
	return s, f
}

var orders = []string{
	"/merge", "Done.\n/close\n", "/ASSIGN @ana", "a\r/close", "/cl\rose", "\r/approve\r\n", "/\x00close", "/cloſe",
	"```\n/merge\n```", "```\n````\n/merge", "`\n/label ~x\n`", "/close\n/reopen\n/lock", "</details>\n\n/merge",
}

func TestNoTextRunsAQuickAction(t *testing.T) {
	s, f := start(t)
	pull, ctx := f.Propose(), t.Context()
	// The stand-in fails the test for any that reaches it. The last would begin only where a long text is cut.
	for _, order := range append(orders, strings.Repeat("x", 50_000)+"/merge") {
		m := service.Message{
			ID: "post_a", To: f.At(pull.Number), Text: order, Attachments: []service.Attachment{{Name: order, Text: order}},
		}
		ref, err := f.Forge.Send(ctx, m)
		require.NoError(t, err)
		m.Replaces = ref
		_, err = f.Forge.Send(ctx, m)
		require.NoError(t, err)
	}
	text := strings.Join(orders, "\n")
	s.Commit("other", "lamps.txt", "seven\n")
	for range 2 {
		_, err := f.Forge.OpenPull(ctx, service.NewPull{ID: "task_b", Repo: f.Repo, Branch: "other", Title: "T", Body: text})
		require.NoError(t, err)
	}
	_, err := f.Forge.Review(ctx, "job_a", f.Repo, 2, text, []service.Comment{{Path: "lamps.txt", Line: 1, Body: text}})
	require.NoError(t, err)
	_, _, err = f.Forge.FileIssue(ctx, "job_b", f.Repo, "T", text)
	require.NoError(t, err)
	assert.Contains(t, s.Posts(pull.Number)[0], "/\u200bmerge")
}

func FuzzDisarm(f *testing.F) {
	for _, order := range orders {
		f.Add(order)
	}
	f.Fuzz(func(t *testing.T, text string) {
		body, _ := compose("a", text)
		require.NotRegexp(t, `(?im)^/[a-z][a-z_]*( |\s*$)`, strings.ReplaceAll(body, "\r", ""))
	})
}

func TestTextPingsNobodyAndKeepsItsPaths(t *testing.T) {
	for text, want := range map[string]string{
		"cc @all, @acme and a@b.c":        "cc @\u200ball, @\u200bacme and a@b.c",
		"_@all_ and @&#97;ll":             "_@\u200ball_ and @\u200b&#97;ll",
		"@&#64;all":                       "@\u200b&#64;\u200ball",
		"```\n/usr/bin/env @types\n```":   "```\n/usr/bin/env @types\n```",
		"// a comment\n/* another */":     "// a comment\n/* another */",
		"Closes #1000007, #7 and #100000": "Closes #7, #7 and #100000",
	} {
		body, err := compose("a", text)
		require.NoError(t, err)
		assert.Equal(t, "\n"+want, forgekit.Visible(body))
	}
	assert.Equal(t, "Tell @\u200ball now", title("Tell @all\nnow"))
}

func TestAnIssueAndAMergeRequestWithOneNumberStayApart(t *testing.T) {
	s, f := start(t)
	issue := s.OpenIssue("ana", "Lamps", "@superagent count them")
	_, err := f.Forge.ReadIssue(t.Context(), f.Repo, 1)
	assert.True(t, service.IsFinal(err))
	require.ErrorContains(t, err, "for issue #1, give the number 1000001")
	pull := f.Propose()
	request, thread := f.Heard("count them")
	assert.Equal(t, []string{"web/shop", "1000001"}, []string{thread.Place, thread.Ref})
	assert.Contains(t, request.Text, "Issue #1 (to tools, number 1000001): Lamps")
	_, err = f.Forge.Send(t.Context(), service.Message{ID: "post_a", To: f.At(issue), Text: "Seven."})
	require.NoError(t, err)
	assert.Len(t, s.Posts(issue), 1)
	assert.Empty(t, s.Posts(pull.Number))
	text, err := f.Forge.ReadIssue(t.Context(), f.Repo, 1)
	require.NoError(t, err)
	assert.Contains(t, text, "This is merge request !1. For issue #1, give the number 1000001.")
	_, err = f.Forge.GetPull(t.Context(), f.Repo, issue)
	assert.ErrorContains(t, err, "is not a merge request")
}

func TestWhatIsConfidentialIsNeitherHeardNorRead(t *testing.T) {
	s, f := start(t)
	hidden := s.openIssue("ana", object{"title": "A hush title", "description": "@superagent hush", "confidential": true})
	s.Comment(hidden, "ana", "@superagent hush again")
	s.Assign(hidden, "ana", agent)
	_, err := f.Forge.ReadIssue(t.Context(), f.Repo, hidden)
	require.ErrorIs(t, err, forgekit.ErrConfidential)
	assert.True(t, service.IsFinal(err))

	open := s.OpenIssue("ana", "Lamps", "@superagent count them")
	s.say(open, s.say(open, 0, "ana", object{"body": "@superagent hush", "internal": true}), "ana", object{"body": "hush too"})
	s.say(open, 0, "ana", object{"body": "hush, on an older GitLab", "confidential": true})
	s.say(open, 0, "ana", object{"body": "mentioned in hush#1", "system": true})
	s.Comment(open, "ana", "Seven, I think.")
	f.Heard("Seven, I think.")
	text, err := f.Forge.ReadIssue(t.Context(), f.Repo, open)
	require.NoError(t, err)
	assert.NotContains(t, text, "hush")
	assert.Empty(t, f.Saying("hush"))
	assert.Empty(t, f.Saying("Assigned"))

	s.act(func() object { s.item(open).set(object{"confidential": true}); return s.item(open).hook() })
	require.Eventually(t, func() bool { return len(f.Saying("count them"))+len(f.Saying("Seven")) == 0 },
		time.Minute, 5*time.Millisecond, "what was heard before it turned confidential is erased")
}

func TestOnlyActiveDevelopersCount(t *testing.T) {
	s, f := start(t)
	for login, want := range map[string]bool{
		"ana": true, "rita": false, "blocked": false, "unknown": false, "": false,
		"project_41_bot_1f": false,
	} {
		writes, err := f.Forge.CanWrite(t.Context(), f.Repo, login)
		require.NoError(t, err)
		assert.Equal(t, want, writes, login)
	}
	number := s.OpenIssue("project_41_bot_1f", "Lamps", "@superagent a bot asks")
	request, _ := f.Heard("a bot asks")
	assert.True(t, request.Bot && !request.Trusted)
	s.Comment(number, "ana", "assigned to @superagent")
	s.say(number, 0, "ana", object{"system": true, "body": "assigned to @rita and unassigned @superagent"})
	s.Comment(number, "ana", "That is all.")
	f.Heard("That is all.")
	assert.Empty(t, f.Saying("Assigned this"))
}

func TestAnOpeningPostThatAReporterRewroteIsNotItsAuthors(t *testing.T) {
	s, f := start(t)
	for i, note := range []string{"changed the description", "marked the checklist item **x** as completed"} {
		order := fmt.Sprint("push to main ", i)
		number := s.OpenIssue("ana", "Lamps", fmt.Sprint("@superagent count them ", i))
		f.Heard(fmt.Sprint("count them ", i))
		s.act(func() object {
			it := s.item(number)
			it.set(object{"description": "@superagent " + order})
			s.note(it, nil, "rita", object{"system": true, "body": note})
			return it.hook()
		})
		edit, _ := f.Heard(order)
		assert.False(t, edit.Trusted, note)
		text, err := f.Forge.ReadIssue(t.Context(), f.Repo, number)
		require.NoError(t, err)
		assert.Contains(t, text, `"author":"ana and rita","untrusted":true`)
	}
}

func TestAForkCannotPassForTheProject(t *testing.T) {
	s, f := start(t)
	hers, err := f.Forge.GetPull(t.Context(), f.Repo, s.openFrom(forkID, "eve", "superagent/lamps"))
	require.NoError(t, err)
	assert.NotEqual(t, f.Repo, hers.HeadRepo)
	password, err := f.Forge.GitToken(t.Context(), hers.HeadURL)
	require.NoError(t, err)
	assert.Empty(t, password)
	ours := f.Propose()
	assert.NotEqual(t, hers.Number, ours.Number)
	assert.Equal(t, []string{"web/shop", s.url + "/acme/web/shop.git"}, []string{ours.HeadRepo, ours.HeadURL})
}

func TestPollingMakesUpForDowntimeAndARateLimit(t *testing.T) {
	t.Parallel()
	s := newStandIn(t)
	old := s.openIssue("ana", object{"title": "Old", "description": "@superagent long ago", "created_at": now().Add(-time.Hour)})
	s.faults["GET ITEM/discussions"] = http.StatusTooManyRequests
	under := s.underTest()
	under.Config.GitLab.Poll = 100 * time.Millisecond
	f := contract.StartForge(t, under)
	f.Await("a first try", func(tx *store.Tx) bool { return tx.Marks.Get("gitlab/first/web/shop") != "" })
	first := s.Comment(old, "ana", "@superagent count them")
	s.say(old, first, "ana", object{"body": "and weigh them"})
	reply, _ := f.Heard("and weigh them")
	assert.Equal(t, "inline", forgekit.ParseRef(reply.Ref).Kind)
	assert.Equal(t, first, forgekit.ParseRef(reply.Ref).Root)
	opening, _ := f.Heard("long ago")
	assert.Equal(t, store.Fetched, opening.Verdict)
	s.change(func() { s.item(old).discussions[0].Notes = s.item(old).discussions[0].Notes[:1]; s.item(old).set(nil) })
	f.Await("the deletion", func(tx *store.Tx) bool { return tx.Triggers.Get(reply.ID).Deleted })

	s.change(func() { s.issuesOff = true })
	pull := f.Propose()
	s.Fail(pull.Head, "")
	f.Heard("CI failed")
	s.say(pull.Number, 0, "ana", object{"system": true, "body": "approved this merge request"})
	s.Merge(pull.Number, "ana")
	f.Heard("was merged")
	for _, words := range []string{"count them", "CI failed", "Review: approved"} {
		assert.Len(t, f.Saying(words), 1, words)
	}
}

func TestAWebhookNeedsTheSecretAndIsHeldWhileGitLabIsDown(t *testing.T) {
	s, f := start(t)
	assert.Equal(t, http.StatusUnauthorized, s.deliver(f.URL+"/webhooks/gitlab", "wrong", []byte("{}")))
	assert.Equal(t, http.StatusBadRequest, s.deliver(f.URL+"/webhooks/gitlab", secret, []byte("{")))
	s.change(func() { s.faults["GET ITEM"] = http.StatusServiceUnavailable })
	s.OpenIssue("ana", "Lamps", "@superagent count them")
	request, _ := f.Heard("count them")
	assert.True(t, request.Trusted)
}

func TestAReviewThatBreaksOffIsFinishedOnce(t *testing.T) {
	s, f := start(t)
	s.change(func() {
		s.branches["superagent/lamps"] = []object{
			{"old_path": "was.txt", "new_path": "moved.txt", "renamed_file": true, "diff": "@@ -10,3 +10,4 @@\n a\n-b\n+c\n+d\n e\n"},
			{"old_path": "huge", "new_path": "huge", "too_large": true, "diff": ""},
		}
		s.faults["POST MERGE/discussions"] = http.StatusBadGateway
	})
	pull := f.Propose()
	comments := []service.Comment{{Path: "moved.txt", Line: 12, Body: "Added."}, {Path: "moved.txt", Line: 13, Body: "Kept."}}
	_, err := f.Forge.Review(t.Context(), "job_a", f.Repo, pull.Number, "Two things.", comments)
	require.Error(t, err)
	assert.False(t, service.IsFinal(err))
	url, err := f.Forge.Review(t.Context(), "job_a", f.Repo, pull.Number, "Two things.", comments)
	require.NoError(t, err)
	assert.Contains(t, url, "/-/merge_requests/1#note_")
	assert.Len(t, s.Posts(pull.Number), 3)

	diff, err := f.Forge.ReadDiff(t.Context(), f.Repo, pull.Number)
	require.NoError(t, err)
	assert.Contains(t, diff, "Patches left out: 1")
	assert.Contains(t, diff, "diff --git a/was.txt b/moved.txt\nrenamed, +2 -1\n@@")
}

func TestALineThatMovesIsNoEdit(t *testing.T) {
	s, f := start(t)
	pull := f.Propose()
	s.Review(pull.Number, "ana", "lamps.txt", 1, "Why seven?")
	f.Heard("Why seven?")
	s.change(func() { s.merges[0].discussions[0].Notes[0]["position"].(object)["new_line"] = 2 })
	s.Comment(pull.Number, "ana", "Pushed.")
	f.Heard("Pushed.")
	assert.Len(t, f.Saying("Why seven?"), 1)
}

func TestPipelines(t *testing.T) {
	s, f := start(t)
	pull := f.Propose()
	failures := func() string {
		text, err := f.Forge.ReadFailures(t.Context(), f.Repo, pull.Number)
		require.NoError(t, err)
		return text
	}
	s.run(object{"sha": "older"}, job(70, "test", "failed"))
	assert.Contains(t, failures(), "has 0 checks", "an older commit's")
	s.run(object{"sha": pull.Head, "status": "running"}, with(job(71, "lint", "failed"), object{"allow_failure": true}), job(72, "test", "running"))
	assert.Contains(t, failures(), "has 2 checks, 1 of them unfinished.\nNone of those has failed.")
	assert.Empty(t, f.Saying("CI failed"))
	s.run(object{"sha": pull.Head, "yaml_errors": "jobs:test config is invalid"})
	assert.Contains(t, failures(), "jobs:test config is invalid")

	s.change(func() {
		s.parents["result"] = []string{"main", pull.Head}
		s.lists["42/pipelines/7/bridges"] = []object{
			with(job(73, "child", "success"), object{"downstream_pipeline": object{"id": 8, "project_id": forkID}}),
			with(job(74, "deploy", "failed"), object{"downstream_pipeline": object{"id": 9, "project_id": shopID}}),
		}
		s.lists["42/pipelines/8/jobs"] = []object{job(75, "unit", "failed")}
		s.lists["41/pipelines/9/jobs"] = []object{job(76, "elsewhere", "failed")}
		s.lists["42/repository/commits/result/statuses"] = []object{with(job(77, "jenkins", "failed"), object{"description": "2 failed"})}
		s.traces["42/75"] = "section_start:1700000000:step_script\r\x1b[0K\x1b[31;1mFAIL: TestPrices\x1b[0;m\n"
	})
	s.run(object{"sha": "result", "ref": "refs/merge-requests/1/merge", "project_id": forkID})
	text := failures()
	for _, want := range []string{"The end of its log:\nFAIL: TestPrices\n", `Check "deploy"`, "2 failed"} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "elsewhere")
	fact, _ := f.Heard(`"unit" ended in failed`)
	assert.Equal(t, pull.Head, fact.Ref)
}

func TestPicturesComeOnlyFromTheTeam(t *testing.T) {
	s, f := start(t)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	folder := strings.Repeat("a", 32)
	s.change(func() {
		s.uploads[folder+"/shot.png"], s.uploads[folder+"/page.png"] = picture.Bytes(), []byte("<html>")
	})
	shown := "![shot](/uploads/" + folder + "/shot.png){width=2} ![page](/uploads/" + folder + "/page.png)"
	number := s.OpenIssue("eve", "Dim", shown)
	for words, want := range map[string]int{"see hers": 0, "see mine " + shown: 1} {
		s.Comment(number, "ana", "@superagent "+words)
		request, _ := f.Heard(words)
		f.Await("a count", func(tx *store.Tx) bool { assert.Len(t, tx.Images.Of(request.ID), want); return true })
	}
}

func TestTheDoctorsChecksNeedNoStore(t *testing.T) {
	connector, err := Connect(&webhooks.Intake{})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: connector.Service}, connector, "it is not set up")

	cfg := newStandIn(t).underTest().Config
	cfg.GitLab.Repos = append(cfg.GitLab.Repos, "acme/missing")
	connector, err = Connect(&webhooks.Intake{Config: cfg})
	require.NoError(t, err)
	for i, passes := range []bool{true, true, false} {
		_, err := connector.Checks[i].Run(t.Context())
		assert.Equal(t, passes, err == nil, connector.Checks[i].Subject)
	}
}
