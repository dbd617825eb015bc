package console

import (
	"net/http"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/work"
)

func policyOf(tx *store.Tx, p store.Policy) api.Policy {
	return api.Policy{Version: p.Version, Author: p.Author, Why: p.Why, At: p.At.UTC(), Policy: p.Policy.V, Diff: work.PolicyDiff(tx, p)}
}

func (a API) policy(r *http.Request) (api.Policy, error) {
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Policy { return policyOf(tx, tx.Policy()) })
}

func (a API) policies(r *http.Request) (api.Policies, error) {
	before, err := cursor(r, "before", store.Latest)
	if err != nil {
		return api.Policies{}, err
	}
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Policies {
		return api.Policies{Versions: convert(tx.Policies(before, pageSize), func(p store.Policy) api.Policy { return policyOf(tx, p) })}
	})
}

func (a API) changePolicy(r *http.Request) (api.Policy, error) {
	change, err := decode[api.PolicyChange](r)
	if err != nil {
		return api.Policy{}, err
	}
	return a.newPolicy(r, func(tx *store.Tx) (store.Policy, error) {
		return work.ChangePolicy(tx, change.Base, change.Policy, machine.Operator, change.Why)
	})
}

func (a API) rollBack(r *http.Request) (api.Policy, error) {
	to, err := decode[api.Rollback](r)
	if err != nil {
		return api.Policy{}, err
	}
	return a.newPolicy(r, func(tx *store.Tx) (store.Policy, error) { return work.RollBack(tx, to.Version, machine.Operator) })
}

func (a API) newPolicy(r *http.Request, rule func(*store.Tx) (store.Policy, error)) (now api.Policy, err error) {
	_, err = a.change(r, func(tx *store.Tx) error {
		p, err := rule(tx)
		now = policyOf(tx, p)
		return err
	})
	return now, err
}

func actionOf(a store.Action) api.Action {
	return api.Action{Seq: a.Seq, Trigger: a.Trigger, Tool: a.Tool, Rule: a.Rule, Observed: a.Observed, Object: a.Object, Text: a.Text, At: a.At.UTC()}
}

func (a API) ruleActions(r *http.Request) (api.Actions, error) {
	before, err := cursor(r, "before", store.Latest)
	if err != nil {
		return api.Actions{}, err
	}
	return store.Get(r.Context(), a.Store, func(tx *store.Tx) api.Actions {
		return api.Actions{Actions: convert(tx.ActionsBy(r.PathValue("name"), before, pageSize), actionOf)}
	})
}
