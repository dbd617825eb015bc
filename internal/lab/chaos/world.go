package chaos

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/lab"
	"superagent/internal/testing/standin/fakegithub"
	"superagent/internal/testing/standin/fakemodel"
	"superagent/internal/testing/standin/fakeslack"
)

const slackPath, githubPath = "/webhooks/slack", "/webhooks/github"

// world is all that is outside the system.
type world struct {
	slack     *fakeslack.Server
	github    *fakegithub.Server
	repo      *fakegithub.Repo
	model     *fakemodel.Server
	colleague *colleague
	courier   *courier
	// threads holds where each request was made.
	threads map[string]thread
}

// thread is a Slack thread, or else a GitHub issue.
type thread struct {
	channel, ts string
	issue       int
}

func (t thread) String() string {
	if t.issue > 0 {
		return fmt.Sprint("#", t.issue)
	}
	return t.channel + "/" + t.ts
}

func (c *campaign) startWorld(ctx context.Context) (stop func()) {
	c.colleague = &colleague{
		requests: map[string]request{}, heard: map[string][]string{}, mishap: c.mishaps("The model", "", modelOdds),
	}
	c.slack, c.github, c.model = fakeslack.New(), fakegithub.New(filepath.Join(c.Dir, "github")),
		fakemodel.New(c.colleague.play)
	c.repo, c.threads, c.courier = c.github.AddRepo(lab.RepoName, lab.RetriesFiles), map[string]thread{}, newCourier(c)
	for _, r := range c.requests {
		c.colleague.requests[r.id] = r
		c.repo.Allow(r.person)
	}
	depot := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c.courier.accept(ctx, r)
	}))
	c.slack.SendTo(depot.URL + slackPath)
	c.github.SendTo(depot.URL + githubPath)
	return func() {
		c.slack.Close()
		c.github.Close()
		c.model.Close()
		depot.Close()
	}
}

// ask makes a request as a person would.
func (c *campaign) ask(r request) (err error) {
	text, at := fmt.Sprintf("%s is a %s", r.id, r.job), c.threads[r.follows]
	switch {
	case r.place == onGitHub && r.follows != "":
		c.repo.Comment(at.issue, r.person, "@"+fakegithub.Login+" "+text)
	case r.place == onGitHub:
		at.issue = c.repo.OpenIssue(r.person, "A request", "@"+fakegithub.Login+" "+text)
	default:
		m := fakeslack.Message{
			Channel: "C0SHOP", ThreadTS: at.ts, User: "U" + strings.ToUpper(r.person),
			Text: fakeslack.Mention + " " + text,
		}
		if r.place == inDM {
			m.Channel, m.Text = fakeslack.DM(m.User), text
		}
		m, err = c.slack.Say(m)
		if r.follows == "" {
			at = thread{channel: m.Channel, ts: m.TS}
		}
	}
	c.threads[r.id] = at
	return err
}

var panicked = regexp.MustCompile(
	`(?m)^(panic|fatal error): .*|msg="(Workflow|Activity|LocalActivity) panic.{0,300}|http: panic serving.{0,300}`)

// gather collects the evidence so far.
func (c *campaign) gather() evidence {
	e := evidence{
		threads: map[string]string{}, runs: map[string]int{}, pulls: map[string]int{},
		misconduct: append(c.model.Violations(), c.github.Violations()...),
	}
	for id, t := range c.threads {
		e.threads[id] = t.String()
	}
	for _, m := range c.slack.Messages(func(m fakeslack.Message) bool { return m.BotID == fakeslack.BotID }) {
		e.posts = append(e.posts, post{thread{channel: m.Channel, ts: m.ThreadTS}.String(), string(m.Metadata), m.Text})
	}
	for _, issue := range c.repo.Issues() {
		if issue.IsPull() {
			e.pulls[requestID.FindString(issue.Title)]++
		}
		for _, comment := range issue.Replies() {
			marker, text, _ := strings.Cut(comment.Body, "\n")
			e.posts = append(e.posts, post{thread{issue: issue.Number}.String(), marker, text})
		}
	}
	for _, m := range c.machines {
		for _, id := range c.ranOn(m) {
			e.runs[id]++
		}
	}
	for _, p := range slices.Concat(c.replicas, c.machines) {
		log, _ := os.ReadFile(c.logOf(p))
		e.misconduct = append(e.misconduct, panicked.FindAllString(string(log), -1)...)
		if n := c.tally.of(ownExits)[p.name]; n > 0 {
			e.misconduct = append(e.misconduct, fmt.Sprintf("%s ended by itself %d times", p.name, n))
		}
	}
	e.machineKills = c.tally.of(strikes)[killMachine.name]
	for answer, n := range c.tally.of(outageAnswers) {
		if answer != http.StatusText(http.StatusOK) {
			e.refusedInOutage += n
		}
	}
	c.courier.mu.Lock()
	e.acknowledged = maps.Clone(c.courier.acknowledged)
	c.courier.mu.Unlock()
	c.colleague.mu.Lock()
	e.triggers = maps.Clone(c.colleague.heard)
	c.colleague.mu.Unlock()
	return e
}
