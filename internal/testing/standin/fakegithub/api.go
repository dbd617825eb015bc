package fakegithub

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const maxBody = 65536

// routes are the API. A tilde stands for a repository's path.
var routes = []struct {
	pattern string
	op      Op
	serve   handler
}{
	{"GET /user", Read, getUser},
	{"GET /app", Read, asApp(getApp)},
	{"GET ~/installation", Read, asApp(getInstallation)},
	{"POST /app/installations/1/access_tokens", CreateToken, asApp(createToken)},
	{"GET ~", Read, inRepo(func(c *call) answer { return ok(c.repo.json()) })},
	{"GET ~/collaborators/{user}/permission", GetPermission, inRepo(getPermission)},

	{"GET ~/issues", ListIssues, inRepo(listIssues)},
	{"POST ~/issues", CreateIssue, inRepo(createIssue)},
	{"GET ~/issues/{number}", Read, inRepo(func(c *call) answer { return c.post(c.issue.json(), c.issue.Body) })},
	{"GET ~/issues/{kind}/{id}", Read, inRepo(getComment(false))},
	{"GET ~/issues/{number}/events", Read, inRepo(func(c *call) answer { return c.page(c.issue.events) })},
	{"GET ~/issues/{number}/comments", ListComments, inRepo(listComments(false))},
	{"POST ~/issues/{number}/comments", CreateComment, inRepo(createComment)},
	{"PATCH ~/issues/comments/{id}", EditComment, inRepo(editComment(false))},
	{"POST ~/issues/{number}/reactions", React, inRepo(reactToIssue)},
	{"POST ~/issues/comments/{id}/reactions", React, inRepo(reactToComment(false))},

	{"GET ~/pulls", ListPulls, inRepo(listPulls)},
	{"POST ~/pulls", CreatePull, inRepo(createPull)},
	{"GET ~/pulls/{number}", Read, inPull(getPull)},
	{"PATCH ~/pulls/{number}", EditPull, inPull(editPull)},
	{"GET ~/pulls/{kind}/{id}", Read, inRepo(getComment(true))},
	{"GET ~/pulls/{number}/files", Read, inPull(listFiles)},
	{"GET ~/pulls/{number}/reviews", Read, inPull(listReviews)},
	{"GET ~/pulls/{number}/reviews/{id}", Read, inPull(getReview)},
	{"POST ~/pulls/{number}/reviews", CreateReview, inPull(createReview)},
	{"GET ~/pulls/{number}/comments", ListComments, inPull(listComments(true))},
	{"POST ~/pulls/{number}/comments", CreateComment, inPull(createReply)},
	{"PATCH ~/pulls/comments/{id}", EditComment, inRepo(editComment(true))},
	{"POST ~/pulls/comments/{id}/reactions", React, inRepo(reactToComment(true))},

	{"GET ~/commits/{commit}/check-runs", ListCheckRuns, inRepo(listCheckRuns)},
	{"GET ~/commits/{commit}/status", Read, inRepo(getStatus)},
	{"GET ~/actions/runs", ListWorkflowRuns, inRepo(listWorkflowRuns)},
	{"GET ~/actions/runs/{id}/jobs", Read, inRepo(listJobs)},
	{"GET ~/actions/jobs/{id}/logs", Read, inRepo(getLog)},
}

// object is JSON that is only ever written.
type object = map[string]any

// handler runs with the server locked.
type handler func(*call) answer

// call is one request to the API.
type call struct {
	*http.Request
	s      *Server
	header http.Header
	login  string
	repo   *Repo
	issue  *Issue
}

type answer struct {
	status int
	body   []byte
}

var (
	notFound = refusal(http.StatusNotFound, "Not Found")
	badJSON  = refusal(http.StatusBadRequest, "Problems parsing JSON")
	tooLong  = invalid(fmt.Sprintf("Body is too long (maximum is %d characters)", maxBody))
)

func ok(v any) answer      { return answer{http.StatusOK, must(json.Marshal(v))} }
func created(v any) answer { return answer{http.StatusCreated, must(json.Marshal(v))} }

func refusal(status int, message string) answer {
	return answer{status, must(json.Marshal(object{"message": message}))}
}

func invalid(why string) answer {
	body := object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": why}}}
	return answer{http.StatusUnprocessableEntity, must(json.Marshal(body))}
}

func (a answer) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", cmp.Or(w.Header().Get("Content-Type"), "application/json; charset=utf-8"))
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body)
}

func (s *Server) api(serve handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var a answer
		s.echo(func() {
			a = serve(&call{Request: r, s: s, header: w.Header(), repo: s.repoAt(r)})
			if r.Method != http.MethodGet || a.status != http.StatusOK {
				return
			}
			tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(a.body))
			w.Header().Set("ETag", tag)
			if r.Header.Get("If-None-Match") == tag {
				a = answer{status: http.StatusNotModified}
				w.Header().Del("Link")
				s.unchanged++
			}
		})
		a.write(w)
	}
}

func (s *Server) repoAt(r *http.Request) *Repo {
	return s.repos[strings.ToLower(r.PathValue("owner")+"/"+strings.TrimSuffix(r.PathValue("repo"), ".git"))]
}

func (c *call) read(into any) bool { return json.NewDecoder(c.Body).Decode(into) == nil }

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

func (c *call) number(name string) int64 {
	n, _ := strconv.ParseInt(cmp.Or(c.PathValue(name), c.query(name)), 10, 64)
	return n
}

// since reports whether a time passes the request's filter.
func (c *call) since(t time.Time) bool {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	return !t.Before(since)
}

// inState reports whether an issue passes the request's filter.
func (c *call) inState(i *Issue) bool {
	state := cmp.Or(c.query("state"), "open")
	return state == "all" || state == i.state()
}

func (c *call) page(all []object) answer { return ok(c.cut(all)) }

// cut returns the page that was asked for, and links the next.
func (c *call) cut(all []object) []object {
	size, page := min(cmp.Or(int(c.number("per_page")), 30), 100), max(int(c.number("page")), 1)
	if page*size < len(all) {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(page+1))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, c.s.http.URL, c.URL.Path, query.Encode()))
	}
	return append([]object{}, all[min((page-1)*size, len(all)):min(page*size, len(all))]...)
}

func isTooLong(body string) bool { return utf8.RuneCountInString(body) > maxBody }

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("fakegithub: %v", err))
	}
	return value
}
