package desk

import (
	"superagent/internal/api"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const aboutText = 300

func (d *Desk) policyOf(p store.Policy) api.Policy {
	return api.Policy{Version: p.Version, Author: p.Author, Why: p.Why, At: p.At.UTC(), Policy: p.Policy.V, Diff: work.PolicyDiff(d.tx, p)}
}

// Policy returns the version in force.
func (d *Desk) Policy() api.Policy { return d.policyOf(d.tx.Policy()) }

// Policies lists the versions.
func (d *Desk) Policies(p api.Page) api.Policies {
	rows, more := paged(p, d.tx.Policies, func(p store.Policy) int64 { return int64(p.Version) })
	return api.Policies{Versions: convert(rows, d.policyOf), More: more}
}

// ChangePolicy puts a new version in force.
func (d *Desk) ChangePolicy(c api.PolicyChange) (api.Policy, error) {
	if err := only(d.maintains(), "maintainers can change the policy"); err != nil {
		return api.Policy{}, err
	}
	p, err := work.ChangePolicy(d.tx, c.Base, c.Policy, d.viewer.Person, c.Why)
	return d.policyOf(p), err
}

// RollBack puts an earlier version in force again.
func (d *Desk) RollBack(to api.Rollback) (api.Policy, error) {
	if err := only(d.maintains(), "maintainers can change the policy"); err != nil {
		return api.Policy{}, err
	}
	p, err := work.RollBack(d.tx, to.Version, d.viewer.Person)
	return d.policyOf(p), err
}

// RuleActions lists what was done under a rule or, while it only observed, would have been.
func (d *Desk) RuleActions(rule string, p api.Page) api.Actions {
	rows, more := paged(p, func(before int64, limit int) []store.Action { return d.tx.ActionsFor(d.viewer, rule, before, limit) },
		func(a store.Action) int64 { return a.Seq })
	return api.Actions{More: more, Actions: convert(rows, func(a store.Action) api.Action {
		action, t := actionOf(a), d.tx.Trigger(a.Trigger)
		action.Thread, action.About = t.Thread, view.Clip(t.Text, aboutText)
		return action
	})}
}
