package access

import (
	"superagent/internal/console/api"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const aboutText = 300

func (v *Viewer) policyOf(p store.Policy) api.Policy {
	return api.Policy{
		Version: p.Version, Author: p.Author, Why: p.Why,
		At: p.At.UTC(), Policy: p.Policy.V, Diff: work.PolicyDiff(v.tx, p),
	}
}

// Policy returns the version in force.
func (v *Viewer) Policy() api.Policy { return v.policyOf(v.tx.Policies.Current()) }

// Policies lists the versions.
func (v *Viewer) Policies(p api.Page) api.Policies {
	rows, more := paged(p, v.tx.Policies.Page, func(p store.Policy) int64 { return int64(p.Version) })
	return api.Policies{Versions: convert(rows, v.policyOf), More: more}
}

// ChangePolicy puts a new version in force.
func (v *Viewer) ChangePolicy(c api.PolicyChange) (api.Policy, error) {
	if err := only(v.maintains(), "maintainers can change the policy"); err != nil {
		return api.Policy{}, err
	}
	p, err := work.ChangePolicy(v.tx, c.Base, c.Policy, v.reader.Person, c.Why)
	return v.policyOf(p), err
}

// RollBack puts an earlier version in force again.
func (v *Viewer) RollBack(to api.Rollback) (api.Policy, error) {
	if err := only(v.maintains(), "maintainers can change the policy"); err != nil {
		return api.Policy{}, err
	}
	p, err := work.RollBack(v.tx, to.Version, v.reader.Person)
	return v.policyOf(p), err
}

// RuleActions lists what was done under a rule or, while it only observed, would have been.
func (v *Viewer) RuleActions(rule string, p api.Page) api.Actions {
	rows, more := paged(p, func(before int64, limit int) []store.Action {
		return v.tx.Actions.For(v.reader, rule, before, limit)
	}, func(a store.Action) int64 { return a.Seq })
	return api.Actions{More: more, Actions: convert(rows, func(a store.Action) api.Action {
		action, t := actionOf(a), v.tx.Triggers.Get(a.Trigger)
		action.Thread, action.About = t.Thread, view.Clip(t.Text, aboutText)
		return action
	})}
}
