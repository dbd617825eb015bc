package fakegithub

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
)

const actionsApp = "github-actions"

// Job is one job of an Actions workflow, one check run of another App, or one commit status.
type Job struct {
	Name   string
	Failed bool
	// Running marks an Actions job that has not finished.
	Running bool
	Log     string
}

type checkRun struct {
	Job
	id, suite        int64
	attempt          int
	app, commit, url string
}

func conclusion(failed bool) string {
	if failed {
		return "failure"
	}
	return "success"
}

// progress adds the status and conclusion of a run or job. The conclusion is empty until it has finished.
func progress(subject object, conclusion string) object {
	subject["status"], subject["conclusion"] = "completed", orNull(conclusion)
	if conclusion == "" {
		subject["status"] = "in_progress"
	}
	return subject
}

func (j Job) conclusion() string {
	if j.Running {
		return ""
	}
	return conclusion(j.Failed)
}

func (run checkRun) json() object {
	output := object{"title": nil, "summary": nil}
	if run.app != actionsApp {
		output["summary"] = run.Log
	}
	return progress(object{
		"id": run.id, "name": run.Name, "head_sha": run.commit, "html_url": run.url, "output": output,
		"check_suite": object{"id": run.suite}, "app": object{"slug": run.app}, "pull_requests": []object{},
	}, run.conclusion())
}

// RunCheck finishes a check run of an App other than Actions. Another call for the App and commit is a re-run.
func (r *Repo) RunCheck(commit, app string, job Job) {
	r.s.act(func() {
		suite := r.s.nextID()
		i := slices.IndexFunc(r.runs, func(run checkRun) bool { return run.commit == commit && run.app == app })
		if i >= 0 {
			suite = r.runs[i].suite
		}
		r.addRun(checkRun{Job: job, suite: suite, app: app, commit: commit})
	})
}

func (r *Repo) addRun(run checkRun) {
	run.id = r.s.nextID()
	run.url = fmt.Sprintf("%s/runs/%d", r.url(), run.id)
	r.runs = append(r.runs, run)
	if !run.Running {
		r.tell("check_run", run.app+"[bot]", object{"action": "completed", "check_run": run.json()})
	}
}

// SetStatus reports a new build of a commit, as CI outside GitHub does.
func (r *Repo) SetStatus(commit string, job Job) {
	r.s.act(func() {
		status := object{
			"sha": commit, "context": job.Name, "state": conclusion(job.Failed), "description": job.Log,
			"target_url": fmt.Sprintf("%s/builds/%d", r.s.blobs.URL, r.s.nextID()),
		}
		r.statuses = slices.DeleteFunc(r.statuses, func(old object) bool {
			return old["sha"] == commit && old["context"] == job.Name
		})
		r.statuses = append(r.statuses, status)
		r.tell("status", "ci[bot]", maps.Clone(status))
	})
}

func listCheckRuns(c *call) answer {
	if c.token() == Token {
		return refusal(http.StatusForbidden, "Resource not accessible by personal access token")
	}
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
	list := slices.DeleteFunc(slices.Clone(c.repo.statuses), func(s object) bool {
		return s["sha"] != c.PathValue("commit")
	})
	return ok(object{"total_count": len(list), "statuses": c.cut(list)})
}
