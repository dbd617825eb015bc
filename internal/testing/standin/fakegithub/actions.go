package fakegithub

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// workflowRun is a run of the repository's one workflow, at its latest attempt.
type workflowRun struct {
	id, suite               int64
	attempt                 int
	commit, url, conclusion string
}

func (w *workflowRun) json() object {
	return progress(object{
		"id": w.id, "name": "CI", "workflow_id": 1, "event": "pull_request", "head_sha": w.commit, "html_url": w.url,
		"check_suite_id": w.suite, "run_attempt": w.attempt,
	}, w.conclusion)
}

// RunCI runs a workflow on a commit, with an event for each job, the suite and the run. As for a fork,
// they name no pull request. With no jobs, it fails to start. Another call for the commit is a re-run.
func (r *Repo) RunCI(commit string, jobs ...Job) {
	r.s.act(func() {
		for _, w := range slices.Backward(r.workflows) {
			if w.commit == commit {
				r.attempt(w, jobs)
				return
			}
		}
		r.attempt(r.addWorkflowRun(commit), jobs)
	})
}

// RunCIAfresh is RunCI for a new run beside the commit's earlier ones, as an edit of a pull request can start.
func (r *Repo) RunCIAfresh(commit string, jobs ...Job) {
	r.s.act(func() { r.attempt(r.addWorkflowRun(commit), jobs) })
}

func (r *Repo) addWorkflowRun(commit string) *workflowRun {
	w := &workflowRun{id: r.s.nextID(), suite: r.s.nextID(), commit: commit}
	w.url = fmt.Sprintf("%s/actions/runs/%d", r.url(), w.id)
	r.workflows = append(r.workflows, w)
	return w
}

func (r *Repo) attempt(w *workflowRun, jobs []Job) {
	w.attempt++
	for _, job := range jobs {
		r.addRun(checkRun{Job: job, suite: w.suite, attempt: w.attempt, app: actionsApp, commit: w.commit})
	}
	switch {
	case slices.ContainsFunc(jobs, func(job Job) bool { return job.Running }):
		w.conclusion = ""
		return
	case len(jobs) == 0:
		w.conclusion = "startup_failure"
	default:
		w.conclusion = conclusion(slices.ContainsFunc(jobs, func(job Job) bool { return job.Failed }))
	}
	suite := object{
		"id": w.suite, "head_sha": w.commit, "conclusion": w.conclusion, "app": object{"name": "GitHub Actions"},
	}
	r.tell("check_suite", actionsApp+"[bot]", object{"action": "completed", "check_suite": suite})
	r.tell("workflow_run", actionsApp+"[bot]", object{"action": "completed", "workflow_run": w.json()})
}

func listWorkflowRuns(c *call) answer {
	var list []object
	for _, w := range slices.Backward(c.repo.workflows) {
		if commit := c.query("head_sha"); commit == "" || commit == w.commit {
			list = append(list, w.json())
		}
	}
	return ok(object{"total_count": len(list), "workflow_runs": c.cut(list)})
}

func listJobs(c *call) answer {
	i := slices.IndexFunc(c.repo.workflows, func(w *workflowRun) bool { return w.id == c.number("id") })
	if i < 0 {
		return notFound
	}
	w := c.repo.workflows[i]
	var list []object
	for _, run := range c.repo.runs {
		if run.suite == w.suite && (run.attempt == w.attempt || c.query("filter") == "all") {
			job := object{
				"id": run.id, "run_id": w.id, "run_attempt": run.attempt, "name": run.Name, "html_url": run.url,
			}
			list = append(list, progress(job, run.conclusion()))
		}
	}
	return ok(object{"total_count": len(list), "jobs": c.cut(list)})
}

func getLog(c *call) answer {
	i := slices.IndexFunc(c.repo.runs, func(run checkRun) bool {
		return run.id == c.number("id") && run.app == actionsApp
	})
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
