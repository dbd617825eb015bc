package work

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/view"
)

// ErrObserved is not a refusal: the rule only observes, and what would have been done is recorded.
var ErrObserved = errors.New("the rule only observes, so nothing was done")

// ruleFor returns the rule under which the Router acts on some triggers. It has no
// name if a person asked, or if there are no rules and the Router may use its judgement.
func ruleFor(tx *store.Tx, name string, triggers []store.Trigger) (config.Rule, error) {
	enabled := tx.Policy().Policy.V.Enabled()
	if slices.ContainsFunc(triggers, func(t store.Trigger) bool { return t.Verdict != store.Candidate }) || (name == "" && len(enabled) == 0) {
		return config.Rule{}, nil
	}
	names := []string{}
	for _, rule := range enabled {
		if rule.Name == name || (name == "" && len(enabled) == 1) {
			return rule, nil
		}
		names = append(names, rule.Name)
	}
	return config.Rule{}, fmt.Errorf("nobody asked you, so name the rule that covers this, one of [%s], or else ignore it", strings.Join(names, ", "))
}

// record keeps what the Router did about some triggers, so that people can ask why.
func record(tx *store.Tx, triggers []store.Trigger, rule config.Rule, tool, object, text string) {
	for _, t := range triggers {
		tx.AddAction(store.Action{
			Trigger: t.ID, Tool: tool, Rule: rule.Name, Observed: rule.Mode == config.Observe, Object: object, Text: view.Clip(text, 1000),
		})
	}
}

// maySpeak decides whether the Router may reply in a thread, given what is open there, and records it.
func maySpeak(tx *store.Tx, thread store.Thread, open []store.Mail, ruleName, text string) error {
	var triggers []store.Trigger
	for _, m := range open {
		if m.Kind != store.TriggerMail {
			return nil
		}
		triggers = append(triggers, tx.Trigger(m.Object))
	}
	unasked := len(triggers) > 0 && !slices.ContainsFunc(triggers, func(t store.Trigger) bool { return t.Verdict != store.Candidate })
	if unasked && slices.ContainsFunc(tx.TasksOf(thread.ID), func(t store.Task) bool { return t.Speculative }) {
		return errors.New("nothing was posted: work here is speculative, and stays silent until it delivers")
	}
	var rule config.Rule
	if unasked {
		var err error
		if rule, err = ruleFor(tx, ruleName, triggers); err != nil {
			return err
		}
	}
	if rule.Speculative && rule.Mode != config.Observe {
		return fmt.Errorf("nothing was posted: the rule %s speaks only through work that delivers", rule.Name)
	}
	if record(tx, triggers, rule, "reply", "", text); rule.Mode == config.Observe {
		return ErrObserved
	}
	return nil
}
