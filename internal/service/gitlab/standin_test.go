package gitlab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const (
	agent  = "superagent"
	token  = "glpat-of-the-agent"
	secret = "a webhook secret"
	// path is in a subgroup, so the core knows it as web/shop.
	path           = "acme/web/shop"
	shopID, forkID = 41, 42
)

type object = map[string]any

var (
	// accounts are listed by id. roles holds their access levels.
	accounts = []string{"", agent, "ana", "eve", "rita", "blocked", "project_41_bot_1f"}
	roles    = map[string]int{agent: 30, "ana": 40, "rita": 20, "blocked": 30, "project_41_bot_1f": 30}
	// quickAction is wider than GitLab's own, which knows its commands and skips some code.
	quickAction = regexp.MustCompile(`(?im)^/[a-z_ſK]+( .*|\s*)$`)
)

// standIn speaks GitLab's REST API for one project and a fork of it. It fails the test for a route or a field
// that it does not know, and for a text that would run a quick action.
type standIn struct {
	t   *testing.T
	url string

	mu             sync.Mutex
	hook           string
	lastID         int64
	issues, merges []*item
	// branches holds each one's diffs, uploads each file by "secret/name", and lists and traces are CI's, by route.
	branches map[string][]object
	uploads  map[string][]byte
	lists    map[string][]object
	traces   map[string]string
	parents  map[string][]string
	// faults holds a status to answer once, by route. A write that gets a 502 still takes effect.
	faults    map[string]int
	issuesOff bool
}

type item struct {
	kind        string
	fields      object
	discussions []*discussion
	states      []object
	awarded     map[string]bool
}

type discussion struct {
	ID         string   `json:"id"`
	Individual bool     `json:"individual_note"`
	Notes      []object `json:"notes"`
}

// refusal is a status, with GitLab's message.
type refusal struct {
	status  int
	message any
}

var notFound = refusal{http.StatusNotFound, "404 Not found"}

// request is a call, with its JSON and the issue or merge request that it names.
type request struct {
	*http.Request
	body object
	item *item
}

func (r request) text(field string) string { text, _ := r.body[field].(string); return text }

func newStandIn(t *testing.T) *standIn {
	s := &standIn{
		t: t, lastID: 300, branches: map[string][]object{}, uploads: map[string][]byte{}, lists: map[string][]object{},
		traces: map[string]string{}, parents: map[string][]string{}, faults: map[string]int{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("GitLab has no %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	// A route is a method, a path, and the fields that it takes.
	for route, handler := range s.routes() {
		words := strings.Fields(route)
		for _, kind := range []string{"issues", "merge_requests"} {
			at := strings.NewReplacer("ITEM", "/projects/{project}/"+kind+"/{iid}",
				"MERGE", "/projects/{project}/merge_requests/{iid}", "PROJECT", "/projects/{project}").Replace(words[1])
			if kind == "merge_requests" || strings.HasPrefix(words[1], "ITEM") {
				mux.Handle(words[0]+" /api/v4"+at, s.serve(words[0]+" "+words[1], kind, words[2:], handler))
			}
		}
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) serve(route, kind string, fields []string, handler func(request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		call, fault := request{Request: r}, s.faults[route]
		delete(s.faults, route)
		if r.Method != http.MethodGet {
			assert.NoError(s.t, json.Unmarshal(body, &call.body))
		}
		assert.Subset(s.t, append([]string{"page", "per_page"}, fields...),
			slices.AppendSeq(slices.Collect(maps.Keys(call.body)), maps.Keys(r.URL.Query())), route)
		assert.NotRegexp(s.t, quickAction, strings.ReplaceAll(call.text("body")+"\n"+call.text("description"), "\r", ""))
		iid, named := strconv.Atoi(r.PathValue("iid"))
		if list := *s.listOf(kind); iid > 0 && iid <= len(list) {
			call.item = list[iid-1]
		}
		perPage, _ := strconv.Atoi(r.FormValue("per_page"))
		var answer any
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token || len(r.Header.Values("Private-Token")) > 0:
			answer = refusal{http.StatusUnauthorized, "401 Unauthorized"}
		case !slices.Contains([]string{"", path, fmt.Sprint(shopID), fmt.Sprint(forkID)}, r.PathValue("project")):
			answer = refusal{http.StatusNotFound, "404 Project Not Found"}
		case named == nil && call.item == nil:
			answer = notFound
		case route == "GET MERGE/diffs" && perPage > 30:
			answer = refusal{http.StatusInternalServerError, "500 Internal Server Error"}
		case fault == 0 || fault == http.StatusBadGateway:
			answer = handler(call)
		}
		if fault != 0 {
			w.Header().Set("Retry-After", "1")
			answer = refusal{fault, http.StatusText(fault)}
		}
		s.answer(w, r, answer)
	}
}

// answer gives lists in pages of two, so that every one is paged.
func (s *standIn) answer(w http.ResponseWriter, r *http.Request, answer any) {
	status := map[bool]int{true: http.StatusCreated, false: http.StatusOK}[r.Method == http.MethodPost]
	switch a := answer.(type) {
	case []byte:
		_, _ = w.Write(a)
		return
	case refusal:
		status, answer = a.status, object{"message": a.message}
	}
	body, _ := json.Marshal(answer)
	if list := []json.RawMessage{}; json.Unmarshal(body, &list) == nil {
		page, _ := strconv.Atoi(r.FormValue("page"))
		page = max(page, 1)
		if len(list) > 2*page {
			w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
		}
		body, _ = json.Marshal(append([]json.RawMessage{}, list[min(2*page-2, len(list)):min(2*page, len(list))]...))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *standIn) listOf(kind string) *[]*item {
	if kind == "issues" {
		return &s.issues
	}
	return &s.merges
}

func user(name string) object {
	state := map[bool]string{true: "blocked", false: "active"}[name == "blocked"]
	return object{"id": slices.Index(accounts, name), "username": name, "name": "Someone", "state": state}
}

func with(base, more object) object {
	both := object{}
	maps.Copy(both, base)
	maps.Copy(both, more)
	return both
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func (s *standIn) routes() map[string]func(request) any {
	account := func(r request) string { id, _ := strconv.Atoi(r.PathValue("user")); return accounts[id] }
	listed := func(r request) any { return s.lists[strings.TrimPrefix(r.URL.Path, "/api/v4/projects/")] }
	award := func(r request) any {
		if r.item.awarded[r.PathValue("note")] {
			return refusal{http.StatusNotFound, `404 Award Emoji Name has already been taken Not Found`}
		}
		r.item.awarded[r.PathValue("note")] = true
		return object{"id": 1, "name": r.text("name")}
	}
	return map[string]func(request) any{
		"GET /user": func(request) any { return user(agent) },
		"GET /users username": func(r request) any {
			if !slices.Contains(accounts, r.FormValue("username")) {
				return []object{}
			}
			return []object{user(r.FormValue("username"))}
		},
		"GET /users/{user}": func(r request) any {
			return with(user(account(r)), object{"bot": strings.Contains(account(r), "_bot")})
		},
		"GET PROJECT/members/all/{user}": func(r request) any {
			if roles[account(r)] == 0 {
				return notFound
			}
			return with(user(account(r)), object{"access_level": roles[account(r)]})
		},
		"GET PROJECT": func(r request) any {
			if r.PathValue("project") == fmt.Sprint(forkID) { // its owner has made it read as ours does
				return object{"id": forkID, "path_with_namespace": "web/shop", "default_branch": "main"}
			}
			return object{"id": shopID, "path_with_namespace": path, "default_branch": "main"}
		},
		"GET PROJECT/issues updated_after author_username": func(r request) any {
			if s.issuesOff {
				return refusal{http.StatusForbidden, "403 Forbidden"}
			}
			return filter(s.issues, r)
		},
		"GET PROJECT/merge_requests updated_after source_branch": func(r request) any { return filter(s.merges, r) },
		"POST PROJECT/issues title description": func(r request) any {
			return s.open("issues", agent, r.body).fields
		},
		"POST PROJECT/merge_requests title description source_branch target_branch target_project_id": func(r request) any {
			for _, m := range s.merges {
				if f := m.fields; f["source_branch"] == r.text("source_branch") && f["state"] == "opened" && f["source_project_id"] == shopID {
					return refusal{http.StatusConflict, []string{"Another open merge request already exists for this source branch"}}
				}
			}
			return s.openMerge(agent, shopID, r.body).fields
		},
		"PUT MERGE title description": func(r request) any {
			r.item.set(with(r.body, object{"draft": strings.HasPrefix(r.text("title"), "Draft:")}))
			return r.item.fields
		},
		"GET ITEM":                        func(r request) any { return r.item.fields },
		"GET ITEM/discussions":            func(r request) any { return r.item.discussions },
		"GET MERGE/resource_state_events": func(r request) any { return r.item.states },
		"GET MERGE/diffs":                 func(r request) any { return s.branches[r.item.fields["source_branch"].(string)] },
		"POST ITEM/notes body":            func(r request) any { return s.note(r.item, nil, agent, r.body) },
		"PUT ITEM/notes/{note} body": func(r request) any {
			id, _ := strconv.ParseInt(r.PathValue("note"), 10, 64)
			_, note := r.item.find(id)
			if note == nil {
				return notFound
			}
			maps.Copy(note, with(r.body, object{"updated_at": now()}))
			return note
		},
		"POST ITEM/discussions/{discussion}/notes body": func(r request) any {
			for _, d := range r.item.discussions {
				if d.ID == r.PathValue("discussion") {
					return s.note(r.item, d, agent, r.body)
				}
			}
			return notFound
		},
		"POST MERGE/discussions body position": func(r request) any {
			if !s.fits(r.item, r.body["position"].(object)) {
				return refusal{http.StatusBadRequest, `400 Bad request - Note {:line_code=>["must be a valid line code"]}`}
			}
			s.note(r.item, nil, agent, r.body)
			return r.item.discussions[len(r.item.discussions)-1]
		},
		"POST ITEM/award_emoji name":                                award,
		"POST ITEM/notes/{note}/award_emoji name":                   award,
		"GET PROJECT/pipelines/{pipeline}/jobs":                     listed,
		"GET PROJECT/pipelines/{pipeline}/bridges":                  listed,
		"GET PROJECT/repository/commits/{sha}/statuses pipeline_id": listed,
		"GET PROJECT/repository/commits/{sha}": func(r request) any {
			return object{"id": r.PathValue("sha"), "parent_ids": s.parents[r.PathValue("sha")]}
		},
		"GET PROJECT/jobs/{job}/trace": func(r request) any {
			return []byte(s.traces[r.PathValue("project")+"/"+r.PathValue("job")])
		},
		"GET PROJECT/uploads/{secret}/{name}": func(r request) any {
			if file, found := s.uploads[r.PathValue("secret")+"/"+r.PathValue("name")]; found {
				return file
			}
			return notFound
		},
	}
}

func filter(items []*item, r request) (list []object) {
	after, _ := time.Parse(time.RFC3339, r.FormValue("updated_after"))
	for _, it := range slices.Backward(items) {
		is := func(query string, field any) bool { return r.FormValue(query) == "" || r.FormValue(query) == field }
		if f := it.fields; !f["updated_at"].(time.Time).Before(after) &&
			is("source_branch", f["source_branch"]) && is("author_username", f["author"].(object)["username"]) {
			list = append(list, f)
		}
	}
	return list
}

// lines holds the pairs of old and new numbers that a diff has, with zero for none.
var lines = map[string][][2]float64{"lamps.txt": {{0, 1}}, "moved.txt": {{10, 10}, {0, 11}, {0, 12}, {12, 13}}}

func (s *standIn) fits(it *item, at object) bool {
	for name, sha := range it.fields["diff_refs"].(object) {
		if at[name] != sha {
			return false
		}
	}
	old, _ := at["old_line"].(float64)
	line, _ := at["new_line"].(float64)
	return at["position_type"] == "text" && slices.ContainsFunc(s.branches[it.fields["source_branch"].(string)], func(d object) bool {
		return d["new_path"] == at["new_path"] && d["old_path"] == at["old_path"] &&
			slices.Contains(lines[d["new_path"].(string)], [2]float64{old, line})
	})
}

func (s *standIn) id() int64 { s.lastID++; return s.lastID }

func (s *standIn) open(kind, by string, fields object) *item {
	list, at := s.listOf(kind), now()
	it := &item{kind: kind, awarded: map[string]bool{}, fields: with(object{
		"id": s.id(), "iid": len(*list) + 1, "project_id": shopID, "state": "opened", "author": user(by), "labels": []string{},
		"created_at": at, "updated_at": at, "web_url": fmt.Sprintf("%s/%s/-/%s/%d", s.url, path, kind, len(*list)+1),
	}, fields)}
	*list = append(*list, it)
	return it
}

func (s *standIn) openMerge(by string, from int, fields object) *item {
	head, base := fmt.Sprintf("%040x", s.id()), strings.Repeat("b", 40)
	return s.open("merge_requests", by, with(fields, object{
		"source_project_id": from, "target_project_id": shopID, "sha": head, "head_pipeline": nil,
		"draft":         strings.HasPrefix(fields["title"].(string), "Draft:"),
		"changes_count": fmt.Sprint(len(s.branches[fields["source_branch"].(string)])),
		"diff_refs":     object{"base_sha": base, "start_sha": base, "head_sha": head},
	}))
}

func (it *item) set(fields object) { maps.Copy(it.fields, with(fields, object{"updated_at": now()})) }

func (it *item) find(id int64) (*discussion, object) {
	for _, d := range it.discussions {
		for _, note := range d.Notes {
			if note["id"] == id {
				return d, note
			}
		}
	}
	return nil, nil
}

// note adds one to a discussion, or begins one.
func (s *standIn) note(it *item, d *discussion, by string, fields object) object {
	at := now()
	note := with(object{"id": s.id(), "author": user(by), "created_at": at, "updated_at": at, "system": false}, fields)
	if d == nil {
		d = &discussion{ID: fmt.Sprintf("%040x", s.id())}
		it.discussions = append(it.discussions, d)
	} else {
		note["position"], note["internal"] = d.Notes[0]["position"], d.Notes[0]["internal"]
	}
	d.Notes = append(d.Notes, note)
	d.Individual = len(d.Notes) == 1 && note["position"] == nil
	it.set(nil)
	return note
}

// act runs what a person does, and then sends the webhook that it returns.
func (s *standIn) act(do func() (hook object)) {
	s.mu.Lock()
	hook, to := do(), s.hook
	body, _ := json.Marshal(with(object{"project": object{"id": shopID, "path_with_namespace": path}}, hook))
	s.mu.Unlock()
	if hook != nil && to != "" {
		assert.Equal(s.t, http.StatusOK, s.deliver(to, secret, body))
	}
}

func (s *standIn) deliver(to, secret string, body []byte) (status int) {
	req, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPost, to, bytes.NewReader(body))
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Gitlab-Token": {secret}}
	req.Close = true // any httptest server that closes can break an empty answer on a pooled connection
	resp, err := http.DefaultClient.Do(req)
	if !assert.NoError(s.t, err) {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}
