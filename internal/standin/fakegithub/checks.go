package fakegithub

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Job is one job of an Actions workflow, or one commit status.
type Job struct {
	Name   string
	Failed bool
	Log    string
}

type checkRun struct {
	Job
	id, suite   int64
	commit, url string
}

func conclusion(failed bool) string {
	if failed {
		return "failure"
	}
	return "success"
}

func (run checkRun) json() object {
	return object{
		"id": run.id, "name": run.Name, "head_sha": run.commit, "status": "completed", "conclusion": conclusion(run.Failed), "html_url": run.url,
		"check_suite": object{"id": run.suite}, "app": object{"slug": "github-actions"}, "pull_requests": []object{},
	}
}

// RunCI finishes a workflow on a commit, with an event for each job, the suite and the run. As
// for a fork, they name no pull request. Another call for the commit is a re-run of the suite.
func (r *Repo) RunCI(commit string, jobs ...Job) {
	r.s.act(func() {
		suite, failed := r.s.nextID(), false
		if i := slices.IndexFunc(r.runs, func(run checkRun) bool { return run.commit == commit }); i >= 0 {
			suite = r.runs[i].suite
		}
		tell := func(event string, subject object) {
			r.tell(event, "github-actions[bot]", object{"action": "completed", event: subject})
		}
		for _, job := range jobs {
			run := checkRun{Job: job, id: r.s.nextID(), suite: suite, commit: commit}
			run.url = fmt.Sprintf("%s/runs/%d", r.url(), run.id)
			r.runs, failed = append(r.runs, run), failed || job.Failed
			tell("check_run", run.json())
		}
		tell("check_suite", object{"id": suite, "head_sha": commit, "conclusion": conclusion(failed), "app": object{"name": "GitHub Actions"}})
		tell("workflow_run", object{"check_suite_id": suite, "name": "CI", "head_sha": commit, "conclusion": conclusion(failed)})
	})
}

// SetStatus reports a new build of a commit, as CI outside GitHub does.
func (r *Repo) SetStatus(commit string, job Job) {
	r.s.act(func() {
		status := object{
			"sha": commit, "context": job.Name, "state": conclusion(job.Failed), "description": job.Log,
			"target_url": fmt.Sprintf("%s/builds/%d", r.s.blobs.URL, r.s.nextID()),
		}
		r.statuses = slices.DeleteFunc(r.statuses, func(old object) bool { return old["sha"] == commit && old["context"] == job.Name })
		r.statuses = append(r.statuses, status)
		r.tell("status", "ci[bot]", maps.Clone(status))
	})
}

func listCheckRuns(c *call) answer {
	var list []object
	listed := map[string]bool{}
	for _, run := range slices.Backward(c.repo.runs) {
		if run.commit == c.PathValue("commit") && (!listed[run.Name] || c.query("filter") == "all") {
			list, listed[run.Name] = append(list, run.json()), true
		}
	}
	return ok(object{"total_count": len(list), "check_runs": c.cut(list)})
}

func getStatus(c *call) answer {
	list := slices.DeleteFunc(slices.Clone(c.repo.statuses), func(s object) bool { return s["sha"] != c.PathValue("commit") })
	return ok(object{"total_count": len(list), "statuses": c.cut(list)})
}

func getLog(c *call) answer {
	i := slices.IndexFunc(c.repo.runs, func(run checkRun) bool { return run.id == c.number("id") })
	if i < 0 {
		return notFound
	}
	path := "/" + rand.Text()
	c.s.logs[path] = c.repo.runs[i].Log
	c.header.Set("Location", c.s.blobs.URL+path)
	return answer{status: http.StatusFound}
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	s.locked(func() {
		if r.Header.Get("Authorization") != "" {
			s.violations = append(s.violations, "a token was sent to the host of logs")
		}
		log, found := s.logs[r.URL.Path]
		if !found {
			http.NotFound(w, r)
		}
		for line := range strings.Lines(log) {
			_, _ = io.WriteString(w, now().Format("2006-01-02T15:04:05.0000000Z ")+line)
		}
	})
}
