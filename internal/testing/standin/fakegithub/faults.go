package fakegithub

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// Op names a kind of request.
type Op string

// The requests that can be failed or counted one kind at a time.
const (
	// Any stands for every request that has no fault of its own.
	Any              Op = "any"
	Read             Op = "any other read"
	CreateToken      Op = "create an installation token"
	GetPermission    Op = "get a permission"
	ListIssues       Op = "list issues"
	CreateIssue      Op = "create an issue"
	ListComments     Op = "list comments"
	CreateComment    Op = "create a comment"
	EditComment      Op = "edit a comment"
	React            Op = "react"
	ListPulls        Op = "list pull requests"
	CreatePull       Op = "create a pull request"
	EditPull         Op = "edit a pull request"
	CreateReview     Op = "create a review"
	ListCheckRuns    Op = "list check runs"
	ListWorkflowRuns Op = "list workflow runs"
	GetUpload        Op = "get an uploaded file"
	GitRefs          Op = "git: list refs"
	GitFetch         Op = "git: fetch"
	GitPush          Op = "git: push"
)

// Fault is how a request fails. The zero Fault is success.
type Fault struct {
	Status int
	// RetryAfter makes Status a secondary rate limit, or with Exhausted the primary one.
	RetryAfter time.Duration
	Exhausted  bool
	// Lost carries the request out, and then cuts the connection. Hang never answers instead.
	Lost, Hang bool
	// Stale answers with an empty list, as a replica that lags would.
	Stale bool
}

// Fail has fault decide each request of a kind, or with nil none. It must not call the server.
func (s *Server) Fail(op Op, fault func() Fault) { s.locked(func() { s.faults[op] = fault }) }

// FailNext fails the next requests of a kind, one with each fault.
func (s *Server) FailNext(op Op, faults ...Fault) {
	s.Fail(op, func() (next Fault) {
		if len(faults) > 0 {
			next, faults = faults[0], faults[1:]
		}
		return next
	})
}

// Calls counts the requests of a kind, failed ones too.
func (s *Server) Calls(op Op) (n int) {
	s.locked(func() { n = s.calls[op] })
	return n
}

func (s *Server) faulty(op Op, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var fault Fault
		s.locked(func() {
			for _, op := range []Op{op, Any} {
				s.calls[op]++
				if fault == (Fault{}) && s.faults[op] != nil {
					fault = s.faults[op]()
				}
			}
		})
		switch {
		case fault.Status != 0:
			fault.refusal(w.Header()).write(w)
		case fault.Stale:
			ok([]object{}).write(w)
		case fault.Lost || fault.Hang:
			serve(httptest.NewRecorder(), r)
			if fault.Hang {
				select {
				case <-r.Context().Done():
				case <-s.done:
				}
			}
			panic(http.ErrAbortHandler)
		default:
			serve(w, r)
		}
	}
}

func (f Fault) refusal(header http.Header) answer {
	seconds := int64((f.RetryAfter + time.Second - 1) / time.Second)
	switch {
	case f.Exhausted:
		header.Set("X-RateLimit-Limit", "5000")
		header.Set("X-RateLimit-Remaining", "0")
		header.Set("X-RateLimit-Reset", strconv.FormatInt(now().Unix()+seconds, 10))
		return refusal(f.Status, "API rate limit exceeded")
	case seconds > 0:
		header.Set("Retry-After", strconv.FormatInt(seconds, 10))
		return refusal(f.Status, "You have exceeded a secondary rate limit.")
	}
	return refusal(f.Status, http.StatusText(f.Status))
}
