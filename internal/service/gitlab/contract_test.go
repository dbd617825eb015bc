package gitlab

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"superagent/internal/config"
	"superagent/internal/testing/contract"
)

func TestTheForgeContract(t *testing.T) {
	contract.Forge(t, func(t *testing.T) contract.ForgeUnderTest { return newStandIn(t).underTest() })
}

func (s *standIn) underTest() contract.ForgeUnderTest {
	return contract.ForgeUnderTest{
		Repository: s, Connect: Connect, Writer: "ana", Stranger: "eve", Mention: "@" + agent, IssuesFrom: issuesFrom,
		Config: config.Server{GitLab: config.GitLab{
			URL: s.url, Token: token, WebhookSecret: secret, Repos: []string{path},
		}},
	}
}

// What follows is the people's side of the stand-in. It takes numbers as the core has them.

func (s *standIn) item(number int) *item {
	if number > issuesFrom {
		return s.issues[number-issuesFrom-1]
	}
	return s.merges[number-1]
}

func (it *item) hook() object {
	return object{"object_kind": strings.TrimSuffix(it.kind, "s"), "object_attributes": it.fields}
}

func (it *item) noteHook(note object) object {
	return object{"object_kind": "note", "object_attributes": note, strings.TrimSuffix(it.kind, "s"): it.fields}
}

// change makes one that sends no webhook.
func (s *standIn) change(do func()) { s.act(func() object { do(); return nil }) }

func (s *standIn) Join(url string) { s.change(func() { s.hook = url + "/webhooks/gitlab" }) }

func (s *standIn) OpenIssue(by, title, body string) int {
	return s.openIssue(by, object{"title": title, "description": body})
}

func (s *standIn) openIssue(by string, fields object) (number int) {
	s.act(func() object {
		number = issuesFrom + len(s.issues) + 1
		return s.open("issues", by, fields).hook()
	})
	return number
}

func (s *standIn) OpenPull(by, branch string) int { return s.openFrom(shopID, by, branch) }

func (s *standIn) openFrom(project int, by, branch string) (number int) {
	s.act(func() object {
		number = len(s.merges) + 1
		return s.openMerge(by, project, object{"title": "A change", "source_branch": branch}).hook()
	})
	return number
}

// say adds a note, as a reply unless to is zero.
func (s *standIn) say(number int, to int64, by string, fields object) (id int64) {
	s.act(func() object {
		it := s.item(number)
		d, _ := it.find(to)
		note := s.note(it, d, by, fields)
		id = note["id"].(int64)
		if fields["system"] == true {
			return it.hook()
		}
		return it.noteHook(note)
	})
	return id
}

func (s *standIn) Comment(number int, by, text string) int64 {
	return s.say(number, 0, by, object{"body": text})
}

func (s *standIn) Edit(id int64, text string) {
	s.act(func() object {
		it := s.issues[0]
		_, note := it.find(id)
		maps.Copy(note, object{"body": text, "updated_at": now()})
		it.set(nil)
		return it.noteHook(note)
	})
}

func (s *standIn) Review(number int, by, file string, line int, text string) {
	var at object
	s.change(func() {
		at = with(s.item(number).fields["diff_refs"].(object),
			object{"position_type": "text", "old_path": file, "new_path": file, "old_line": nil, "new_line": line})
	})
	s.say(number, 0, by, object{"type": "DiffNote", "body": text, "position": at})
}

func (s *standIn) Assign(number int, by, to string) {
	s.say(number, 0, by, object{"system": true, "body": "assigned to @rita and @" + to + " and unassigned @eve"})
}

func (s *standIn) RequestReview(number int, by, of string) {
	s.say(number, 0, by, object{"system": true, "body": "requested review from @" + of})
}

func (s *standIn) Commit(branch, file, text string) {
	s.change(func() {
		s.branches[branch] = append(s.branches[branch],
			object{"old_path": file, "new_path": file, "new_file": true, "diff": "@@ -0,0 +1 @@\n+" + text})
	})
}

func (s *standIn) Merge(number int, by string)  { s.turn(number, by, "merged") }
func (s *standIn) Close(number int, by string)  { s.turn(number, by, "closed") }
func (s *standIn) Reopen(number int, by string) { s.turn(number, by, "reopened") }

func (s *standIn) turn(number int, by, state string) {
	s.act(func() object {
		it := s.item(number)
		it.set(object{"state": strings.TrimPrefix(state, "re")})
		if state == "merged" && s.hook != "" { // the test of polling has a merge with no time
			it.fields["merged_at"] = now()
		}
		it.states = append(it.states, object{"id": s.id(), "user": user(by), "created_at": now(), "state": state})
		return it.hook()
	})
}

func job(id int, name, status string) object {
	return object{"id": id, "name": name, "status": status, "allow_failure": false}
}

// run makes pipeline 7 that of the first merge request. Its jobs are among its commit's statuses too.
func (s *standIn) run(pipeline object, jobs ...object) {
	s.act(func() object {
		pipeline = with(object{"id": 7, "project_id": shopID, "status": "failed", "ref": "superagent/lamps"}, pipeline)
		s.merges[0].fields["head_pipeline"] = pipeline
		s.lists[fmt.Sprint(pipeline["project_id"], "/pipelines/7/jobs")] = jobs
		statuses := fmt.Sprint(pipeline["project_id"], "/repository/commits/", pipeline["sha"], "/statuses")
		s.lists[statuses] = append(s.lists[statuses], jobs...)
		return object{"object_kind": "pipeline", "object_attributes": pipeline}
	})
}

func (s *standIn) Fail(commit, why string) {
	s.change(func() { s.traces["41/70"] = why })
	s.run(object{"sha": commit}, job(70, "test", "failed"))
}

func (s *standIn) Posts(number int) (texts []string) {
	s.change(func() {
		for _, d := range s.item(number).discussions {
			for _, note := range d.Notes {
				if note["author"].(object)["username"] == agent {
					texts = append(texts, note["body"].(string))
				}
			}
		}
	})
	return texts
}
