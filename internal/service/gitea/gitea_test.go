package gitea

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/service"
	"superagent/internal/service/forgekit"
	"superagent/internal/store"
	"superagent/internal/testing/contract"
	"superagent/webhooks"
)

var cases = map[string]func(*testing.T, repository){
	"polling alone hears everything once":       pollsAlone,
	"a team's rights count":                     knowsTeams,
	"an account that may not ask trusts nobody": needsAdmin,
	"a draft review is heard when it is sent":   waitsForDrafts,
	"a broken review is not posted twice":       dropsItsOwnDraft,
	"pictures come only from the team":          fetchesPictures,
	"a fork is told from a branch":              knowsForks,
	"git takes the token":                       pushes,
	"a draft stays one":                         keepsADraft,
	"a large diff is read by file":              fitsADiff,
	"a webhook may be a form":                   takesForms,
	"a shared account answers to its own name":  sharesAnAccount,
	"an Actions job's log is read":              readsJobLogs,
}

func pollsAlone(t *testing.T, r repository) {
	old := r.OpenIssue("ana", "Old", "@superagent from before")
	r.Comment(old, "ana", "@superagent also from before")
	second := time.Now().Unix() // Gitea's times have no fractions
	require.Eventually(t, func() bool { return time.Now().Unix() > second }, 5*time.Second, 10*time.Millisecond)
	under := r.underTest()
	under.Config.Gitea.Poll = 300 * time.Millisecond
	f := contract.StartForge(t, under)
	f.Await("the first poll", func(tx *store.Tx) bool { return tx.Marks.Get("gitea/last/"+f.Repo) != "" })

	label, _, err := r.as("ana").CreateLabel(r.Owner, r.Name, gitea.CreateLabelOption{Name: "bug", Color: "#ff0000"})
	require.NoError(t, err)
	r.ok(r.as("ana").AddIssueLabels(r.Owner, r.Name, int64(old), gitea.IssueLabelsOption{Labels: []int64{label.ID}}))
	id := r.Comment(old, "ana", "Over to @superagent.")
	request, _ := f.Heard("Over to")
	assert.True(t, request.Addressed)
	opening, _ := f.Heard("Issue #1: Old")
	assert.Equal(t, store.Fetched, opening.Verdict)
	r.Edit(id, "Over to @superagent.smith instead")
	f.Heard("@superagent.smith instead")

	pull := f.Propose()
	r.Review(pull.Number, "ana", "lamps.txt", 1, "Why seven?")
	r.SetStatus(pull.Head, "lint", "failure", "")
	f.Heard("CI failed")
	r.Merge(pull.Number, "ana")
	f.Heard("was merged")
	for words, want := range map[string]int{"Why seven?": 1, "CI failed": 1, "Over to": 2, "also from before": 0} {
		assert.Len(t, f.Saying(words), want, words)
	}
	r.ok(r.as("ana").DeleteIssueComment(r.Owner, r.Name, id))
	f.Await("the deletion", func(tx *store.Tx) bool { return tx.Triggers.Get(request.ID).Deleted })
}

func knowsTeams(t *testing.T, r repository) {
	admin := r.site.Admin(t)
	for member, code := range map[string]string{"coder": "write", "reader": "read"} {
		r.site.Token(t, member)
		team, _, err := admin.CreateTeam(r.Owner, gitea.CreateTeamOption{
			Name: member + "s", Permission: gitea.AccessModeRead,
			UnitsMap: map[string]string{"repo.code": code, "repo.pulls": "read", "repo.issues": "write"},
		})
		require.NoError(t, err)
		r.ok(admin.AddTeamRepository(team.ID, r.Owner, r.Name))
		r.ok(admin.AddTeamMember(team.ID, member))
		r.ok(admin.AddTeamMember(team.ID, agent))
	}
	f := r.run()
	for account, want := range map[string]bool{"coder": true, "reader": false, "nobody-at-all": false, "../ana": false} {
		writes, err := f.Forge.CanWrite(t.Context(), f.Repo, account)
		require.NoError(t, err)
		assert.Equal(t, want, writes, account)
	}
}

func needsAdmin(t *testing.T, r repository) {
	connector, err := Connect(&webhooks.Intake{Config: r.underTest().Config})
	require.NoError(t, err)
	for _, check := range connector.Checks {
		r.ok(check.Run(t.Context()))
	}
	r.Allow(agent, "write")
	_, err = connector.Checks[1].Run(t.Context())
	require.ErrorContains(t, err, "everyone would be an outsider")
	f := r.run()
	r.OpenIssue("ana", "Lamps", "@superagent count them")
	request, _ := f.Heard("count them")
	assert.False(t, request.Trusted)
	assert.Contains(t, request.Reason, "would not give")
}

func (r repository) draft(number int, by, text string) int64 {
	review, _, err := r.as(by).CreatePullReview(r.Owner, r.Name, int64(number), gitea.CreatePullReviewOptions{
		State: gitea.ReviewStatePending, Body: "A draft.",
		Comments: []gitea.CreatePullReviewComment{{Path: "lamps.txt", NewLineNum: 1, Body: text}},
	})
	require.NoError(r.t, err)
	return review.ID
}

func waitsForDrafts(t *testing.T, r repository) {
	f := r.run()
	pull := f.Propose()
	id := r.draft(pull.Number, "ana", "Why seven?")
	second := time.Now().Unix()
	r.Comment(pull.Number, "ana", "Still reading.")
	f.Heard("Still reading.")
	assert.Empty(t, f.Saying("Why seven?"))
	require.Eventually(t, func() bool { return time.Now().Unix() > second }, 5*time.Second, 10*time.Millisecond)
	r.ok(r.as("ana").SubmitPullReview(r.Owner, r.Name, int64(pull.Number), id,
		gitea.SubmitPullReviewOptions{State: gitea.ReviewStateRequestChanges, Body: "Not yet."}))
	review, _ := f.Heard("Review: changes requested\n\nNot yet.")
	remark, _ := f.Heard("Why seven?")
	assert.Equal(t, review.At, remark.At)
	assert.Greater(t, remark.At, store.At(time.Unix(second, 0)), "or a long draft would be too old to hear")
}

func dropsItsOwnDraft(t *testing.T, r repository) {
	f := r.run()
	pull := f.Propose()
	r.draft(pull.Number, agent, forgekit.Marker("job_a comment 1")+"\nUse a digit.")
	comments := []service.Comment{{Path: "lamps.txt", Line: 1, Body: "Use a digit."}}
	r.ok(f.Forge.Review(t.Context(), "job_a", f.Repo, pull.Number, "One thing.", comments))
	assert.Len(t, r.Posts(pull.Number), 2)

	r.draft(pull.Number, agent, "A person's own thought.")
	_, err := f.Forge.Review(t.Context(), "job_b", f.Repo, pull.Number, "Another.", nil)
	assert.ErrorIs(t, err, errDraft)
}

func fetchesPictures(t *testing.T, r repository) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	upload := func(number int, by string) string {
		file, _, err := r.as(by).CreateIssueAttachment(r.Owner, r.Name, int64(number), bytes.NewReader(picture.Bytes()), "shot.png")
		require.NoError(t, err)
		return "![shot](/attachments/" + file.UUID + ")"
	}
	pictures := func(f contract.RunningForge, words string) (n int) {
		request, _ := f.Heard(words)
		f.Await("a count", func(tx *store.Tx) bool { n = len(tx.Images.Of(request.ID)); return true })
		return n
	}
	f := r.run()
	theirs := r.OpenIssue("eve", "Dim", "Look.")
	upload(theirs, "eve")
	r.Comment(theirs, "ana", "@superagent see hers")
	assert.Equal(t, 0, pictures(f, "see hers"))

	r.ok(r.site.Admin(t).EditRepo(r.Owner, r.Name, gitea.EditRepoOption{Private: new(true)}))
	ours := r.OpenIssue("ana", "Dim", "Look.")
	shown := upload(ours, "ana")
	r.Comment(ours, "ana", "@superagent see mine")
	assert.Equal(t, 1, pictures(f, "see mine"), "the opening post's")
	r.Comment(ours, "ana", "and again "+shown+shown)
	assert.Equal(t, 1, pictures(f, "and again"))
}

func knowsForks(t *testing.T, r repository) {
	f := r.run()
	r.Commit("superagent/lamps", "lamps.txt", "seven\n")
	r.ok(r.as("eve").CreateFork(r.Owner, r.Name, gitea.CreateForkOption{}))
	var number int
	require.Eventually(t, func() bool { // a fork learns of its branches a moment later
		pull, _, err := r.as("eve").CreatePullRequest(r.Owner, r.Name,
			gitea.CreatePullRequestOption{Title: "Hers", Head: "eve:superagent/lamps", Base: "main"})
		number = int(pull.Index)
		return err == nil
	}, time.Minute, 200*time.Millisecond)
	hers, err := f.Forge.GetPull(t.Context(), f.Repo, number)
	require.NoError(t, err)
	assert.Equal(t, []string{"eve", "eve/" + r.Name, "superagent/lamps"}, []string{hers.Author, hers.HeadRepo, hers.Branch})
	token, err := f.Forge.GitToken(t.Context(), hers.HeadURL)
	require.NoError(t, err)
	assert.Empty(t, token)
	ours, err := f.Forge.OpenPull(t.Context(), service.NewPull{ID: "task_a", Repo: f.Repo, Branch: hers.Branch, Title: "Ours"})
	require.NoError(t, err)
	assert.NotEqual(t, number, ours.Number)
	assert.Equal(t, f.Repo, ours.HeadRepo)
}

func pushes(t *testing.T, r repository) {
	f := r.run()
	pull := f.Propose()
	token, err := f.Forge.GitToken(t.Context(), pull.HeadURL)
	require.NoError(t, err)
	header := "http.extraHeader=Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	dir := t.TempDir()
	for _, args := range []string{"init", "fetch URL refs/pull/1/head", "push URL FETCH_HEAD:refs/heads/copy"} {
		git := exec.CommandContext(t.Context(), "git",
			append([]string{"-c", header}, strings.Fields(strings.Replace(args, "URL", pull.HeadURL, 1))...)...)
		git.Dir, git.Env = dir, append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
		out, err := git.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	assert.Equal(t, "seven\n", r.File(pull.Head, "lamps.txt"))
}

func keepsADraft(t *testing.T, r repository) {
	f := r.run()
	r.Commit("superagent/lamps", "lamps.txt", "seven\n")
	p := service.NewPull{ID: "task_a", Repo: f.Repo, Branch: "superagent/lamps", Title: "Count", Draft: true}
	r.ok(f.Forge.OpenPull(t.Context(), p))
	p.Title, p.Body, p.Draft = "Count again", "cc @acme/coders", false
	r.ok(f.Forge.OpenPull(t.Context(), p))
	pulls := r.Pulls()
	require.Len(t, pulls, 1)
	assert.Equal(t, "WIP: Count again", pulls[0].Title)
	assert.Contains(t, pulls[0].Body, "@\u200bacme/coders")
}

func fitsADiff(t *testing.T, r repository) {
	f := r.run()
	r.Commit("feature", "語 large.txt", strings.Repeat("a line of it\n", 100_000))
	diff, err := f.Forge.ReadDiff(t.Context(), f.Repo, r.OpenPull("ana", "feature"))
	require.NoError(t, err)
	assert.Contains(t, diff, "b/語 large.txt\nadded, +100000 -0\n[Left out")
}

func takesForms(t *testing.T, r repository) {
	f := contract.StartForge(t, r.underTest())
	f.Await("the first poll", func(tx *store.Tx) bool { return tx.Marks.Get("gitea/last/"+f.Repo) != "" })
	r.ok(r.site.Admin(t).CreateRepoHook(r.Owner, r.Name, gitea.CreateHookOption{
		Type: gitea.HookTypeGitea, Active: true, Events: []string{"issues"},
		Config: map[string]string{"url": f.URL + "/webhooks/gitea", "secret": secret, "content_type": "form"},
	}))
	number := r.OpenIssue("ana", "Lamps", "@superagent count them")
	request, _ := f.Heard("count them")
	r.ok(r.site.Admin(t).DeleteIssue(r.Owner, r.Name, int64(number)))
	f.Await("the deletion", func(tx *store.Tx) bool { return tx.Triggers.Get(request.ID).Deleted })
}

func sharesAnAccount(t *testing.T, r repository) {
	under := r.underTest()
	under.Config.Gitea.Mention = "helper"
	f := contract.StartForge(t, under)
	r.Join(f.URL)
	number := r.OpenIssue("ana", "Lamps", "Some are dim.")
	r.Assign(number, "ana", agent)
	r.ok(f.Forge.Send(t.Context(), service.Message{ID: "post_a", To: f.At(number), Text: "Seven."}))
	r.Comment(number, agent, "@helper count them")
	request, _ := f.Heard("count them")
	assert.True(t, request.Addressed && request.Trusted)
	assert.Empty(t, f.Saying("Seven."))
	assert.Empty(t, f.Saying("Assigned"))
}

func TestItCostsNothingUnlessItIsSetUp(t *testing.T) {
	connector, err := Connect(&webhooks.Intake{Config: config.Server{}})
	require.NoError(t, err)
	assert.Equal(t, webhooks.Connector{Service: connector.Service}, connector)
}

func TestADiffIsTakenApart(t *testing.T) {
	assert.Equal(t, []forgekit.File{
		{Path: "new", OldPath: "old", Status: "renamed"},
		{Path: "gone", Status: "removed", Patch: "@@ -1 +0,0 @@\n-diff --git a/x b/x", Removed: 1},
	}, filesOf("diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new\n"+
		"diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-diff --git a/x b/x\n"))
}
