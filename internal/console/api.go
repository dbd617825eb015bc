// Package console serves the API through which the operator talks to the agent and follows its work.
package console

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"

	"superagent/internal/api"
	"superagent/internal/store"
	"superagent/internal/work"
)

const (
	maxBody  = 1 << 20
	pageSize = 100
)

// API is the routes under /api/v1.
type API struct {
	Store *store.Store
	Rules work.Rules
	Token string
	Log   *slog.Logger
}

// Mount adds the routes to mux.
func (a API) Mount(mux *http.ServeMux) {
	mux.Handle("POST /api/v1/messages", serve(a, a.send))
	mux.Handle("GET /api/v1/posts", serve(a, a.posts))
	mux.Handle("GET /api/v1/tasks", serve(a, a.tasks))
	mux.Handle("GET /api/v1/triggers", serve(a, a.triggers))
	mux.Handle("GET /api/v1/objects/{id}", serve(a, a.object))
	mux.Handle("GET /api/v1/approvals", serve(a, a.approvals))
	mux.Handle("POST /api/v1/approvals/{id}", serve(a, a.decide))
	mux.Handle("GET /api/v1/policy", serve(a, a.policy))
	mux.Handle("PUT /api/v1/policy", serve(a, a.changePolicy))
	mux.Handle("GET /api/v1/policy/versions", serve(a, a.policies))
	mux.Handle("POST /api/v1/policy/rollback", serve(a, a.rollBack))
	mux.Handle("GET /api/v1/rules/{name}/actions", serve(a, a.ruleActions))
	mux.Handle("GET /api/v1/notes", serve(a, a.notes))
	mux.Handle("PUT /api/v1/notes/{id}", serve(a, a.correctNote))
	mux.Handle("DELETE /api/v1/notes/{id}", serve(a, a.forgetNote))
	mux.Handle("GET /api/v1/schedules", serve(a, a.schedules))
	mux.Handle("DELETE /api/v1/schedules/{id}", serve(a, a.unschedule))
	mux.Handle("POST /api/v1/pause", serve(a, a.pauseAll(true)))
	mux.Handle("POST /api/v1/resume", serve(a, a.pauseAll(false)))
	mux.Handle("POST /api/v1/budgets/raise", serve(a, a.raise))
	mux.Handle("POST /api/v1/tasks/{id}/{verb}", serve(a, a.actOnTask))
}

// refusal is an error that is the caller's to mend. Any other is the store's.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func serve[Body any](a API, handle func(*http.Request) (Body, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		var body Body
		err := a.authorise(r)
		if err == nil {
			body, err = handle(r)
		}
		if err == nil {
			_ = json.NewEncoder(w).Encode(body)
			return
		}
		refused, ok := errors.AsType[refusal](err)
		if !ok {
			if r.Context().Err() == nil {
				a.Log.Error("API request failed", "route", r.Pattern, "error", err)
			}
			refused = refusal{http.StatusServiceUnavailable, errors.New("the store is not available; try again")}
		}
		w.WriteHeader(refused.status)
		_ = json.NewEncoder(w).Encode(api.Problem{Error: refused.Error()})
	})
}

// change runs one of work's rules, whose errors are refusals.
func (a API) change(r *http.Request, rule func(*store.Tx) error) (api.Done, error) {
	return api.Done{}, a.Store.Write(r.Context(), func(tx *store.Tx) error {
		switch err := rule(tx); {
		case err == nil:
			return nil
		case errors.Is(err, work.ErrNoSuchNote), errors.Is(err, work.ErrNoSuchSchedule), errors.Is(err, errNoSuchTask):
			return refusal{http.StatusNotFound, err}
		case errors.Is(err, work.ErrPolicyMoved):
			return refusal{http.StatusConflict, err}
		default:
			return refusal{http.StatusBadRequest, err}
		}
	})
}

func (a API) authorise(r *http.Request) error {
	if a.Token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+a.Token)) != 1 {
		return refuse(http.StatusUnauthorized, "send the API token as Authorization: Bearer TOKEN")
	}
	return nil
}

func decode[Body any](r *http.Request) (body Body, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d MB", maxBody>>20)
	}
	if err != nil {
		return body, refuse(http.StatusBadRequest, "the body is not the JSON expected: %w", err)
	}
	return body, nil
}

// cursor reads a paging parameter.
func cursor(r *http.Request, name string, otherwise int64) (int64, error) {
	if !r.URL.Query().Has(name) {
		return otherwise, nil
	}
	seq, err := strconv.ParseInt(r.URL.Query().Get(name), 10, 64)
	if err != nil {
		return 0, refuse(http.StatusBadRequest, "%s must be the seq of an item", name)
	}
	return seq, nil
}
