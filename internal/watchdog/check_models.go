package watchdog

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"superagent/internal/chosen"
	"superagent/internal/config"
	"superagent/internal/llm"
	"superagent/internal/store"
	"superagent/internal/work"
)

const trialTime = 20 * time.Second

func nameOf(m config.Model) string {
	if u, err := url.Parse(m.BaseURL); err == nil && m.Ready() {
		return m.Name + " at " + u.Host
	}
	return "none"
}

// checkModels makes one finding for each model that agents are parked on, or that the fallback stands in for.
func (l *look) checkModels(ctx context.Context) error {
	return l.Store.Read(ctx, func(tx *store.Tx) error {
		if work.Paused(tx) { // nothing tries the model, so nothing is known of it
			return nil
		}
		choice := chosen.Model(tx, l.Settings.DataDir)
		router, task := l.Settings.Models.Router.Or(choice, false), l.Settings.Models.Task.Or(choice, true)
		shared := nameOf(router) == nameOf(task)
		failing := work.WaitingForModel(tx)
		only := func(ofRouter bool) []store.Agent {
			return slices.DeleteFunc(slices.Clone(failing), func(a store.Agent) bool {
				return !shared && (store.RoleOf(a.ID) == store.RouterRole) != ofRouter
			})
		}
		l.checkModel(tx, router, only(true))
		if !shared {
			l.checkModel(tx, task, only(false))
		}
		l.checked = append(l.checked, kindModel)
		return nil
	})
}

func (l *look) checkModel(tx *store.Tx, m config.Model, failing []store.Agent) {
	f := finding{kind: kindModel, subject: nameOf(m), text: fmt.Sprintf("The model %s is failing.", nameOf(m))}
	if len(failing) > 0 {
		f.text = fmt.Sprintf("The model %s is failing: %s. Work waits, and tries again by itself.",
			nameOf(m), failing[0].ParkCause)
	}
	fallback := l.Settings.Models.Fallback
	switch {
	case !m.Ready(): // whoever waits has been told how to set one
		return
	case !fallback.Ready() || nameOf(fallback) == nameOf(m):
		if len(failing) == 0 {
			return
		}
	case work.FallenBack(tx, m):
		f.repair = func(ctx context.Context, _ int) (string, error) { return l.moveBack(ctx, m) }
	case slices.ContainsFunc(failing, func(a store.Agent) bool { return a.ParkedUntil != 0 }):
		// the others are trying again now
		f.urgent = true // only moving back has to back off
		f.repair = l.inStore("Moved to the fallback, "+nameOf(fallback)+".",
			func(tx *store.Tx) { work.FallBack(tx, m, true) })
	default:
		return
	}
	l.find(f)
}

// moveBack ends the fallback's turn if the model answers again.
func (l *look) moveBack(ctx context.Context, m config.Model) (string, error) {
	trial := llm.Request{
		System: "This checks that you can be reached.", Messages: []llm.Message{{Role: llm.User, Text: "Say OK."}},
	}
	if _, err := l.call(ctx, m, trial, trialTime); err != nil {
		l.Log.Debug("the model is still failing", "model", nameOf(m), "error", err)
		return "", nil
	}
	return "It answers again, and work has moved back to it.", l.Store.Do(ctx, func(tx *store.Tx) {
		work.FallBack(tx, m, false)
	})
}
