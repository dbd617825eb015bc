package work

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"superagent/internal/config"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
)

// seedMark holds the policy that the settings had when a server last started.
const seedMark = "policy/seed"

// ErrPolicyMoved refuses a change that was made to an older version.
var ErrPolicyMoved = errors.New("someone else has changed the policy meanwhile; read it again")

// SeedPolicy takes over each part of the settings' policy that has changed since the
// last start. So a restart undoes no live change, and an edit to the file still counts.
func SeedPolicy(tx *store.Tx, settings config.Policy) error {
	var before config.Policy
	_ = json.Unmarshal([]byte(tx.Marks.Get(seedMark)), &before) // there is none at the first start
	current := tx.Policies.Current()
	next := current.Policy.V
	if PolicyText(config.Policy{Filters: before.Filters}) != PolicyText(config.Policy{Filters: settings.Filters}) {
		next.Filters = settings.Filters
	}
	if !slices.Equal(before.Routers, settings.Routers) {
		next.Routers = settings.Routers
	}
	if before.Prompts != settings.Prompts {
		next.Prompts = settings.Prompts
	}
	next.Rules = slices.DeleteFunc(slices.Clone(next.Rules), func(r config.Rule) bool {
		_, was := before.Rule(r.Name)
		_, is := settings.Rule(r.Name)
		return was && !is
	})
	for _, rule := range settings.Rules {
		if was, _ := before.Rule(rule.Name); !sameRule(was, rule) {
			next = WithRule(next, rule)
		}
	}
	if _, has := next.Rule(config.FixQuietly().Name); !has && current.Version == 0 {
		next = WithRule(next, config.FixQuietly())
	}
	seed, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	tx.Marks.Set(seedMark, string(seed))
	_, err = ChangePolicy(tx, current.Version, next, machine.Operator, "from the settings")
	return err
}

func sameRule(a, b config.Rule) bool {
	repos := slices.Equal(a.Repos, b.Repos)
	a.Repos, b.Repos = nil, nil
	return repos && reflect.DeepEqual(a, b)
}

// WithRule returns a policy that has a rule, in place of any with its name.
func WithRule(p config.Policy, rule config.Rule) config.Policy {
	p.Rules = slices.Clone(p.Rules)
	if i := slices.IndexFunc(p.Rules, func(r config.Rule) bool { return r.Name == rule.Name }); i >= 0 {
		p.Rules[i] = rule
	} else {
		p.Rules = append(p.Rules, rule)
	}
	return p
}

// ChangePolicy puts next in force, in place of the version base, and returns the
// version then in force. The caller has checked that its author is a maintainer.
func ChangePolicy(tx *store.Tx, base int, next config.Policy, author, why string) (store.Policy, error) {
	current := tx.Policies.Current()
	if current.Version != base {
		return current, ErrPolicyMoved
	}
	if err := next.Check(); err != nil || PolicyText(next) == PolicyText(current.Policy.V) {
		return current, err
	}
	changed := store.Policy{
		Version: base + 1, Author: author, Why: view.Clip(why, 500),
		At: tx.Now, Policy: store.JSON[config.Policy]{V: next},
	}
	for _, rule := range next.Rules {
		maintainer := author
		if was, _ := current.Policy.V.Rule(rule.Name); sameRule(was, rule) {
			maintainer = maintainerOf(current, rule.Name)
		}
		changed.Maintainers = append(changed.Maintainers, maintainer)
	}
	tx.Policies.Add(changed)
	return changed, nil
}

func maintainerOf(p store.Policy, rule string) string {
	return p.Maintainers[slices.IndexFunc(p.Policy.V.Rules, func(r config.Rule) bool { return r.Name == rule })]
}

// RollBack puts an earlier version in force again, as a new one.
func RollBack(tx *store.Tx, version int, author string) (store.Policy, error) {
	earlier, found := tx.Policies.Find(version)
	if !found {
		return earlier, fmt.Errorf("the policy has no version %d", version)
	}
	return ChangePolicy(tx, tx.Policies.Current().Version, earlier.Policy.V, author,
		fmt.Sprint("back to version ", version))
}

// PolicyText writes a policy as it would stand in the settings.
func PolicyText(p config.Policy) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(p) // strings, numbers and booleans always encode
	return strings.TrimPrefix(text.String(), "{}\n")
}

// PolicyDiff shows what a version changed.
func PolicyDiff(tx *store.Tx, p store.Policy) string {
	before, _ := tx.Policies.Find(p.Version - 1)
	return udiff.Unified(fmt.Sprint("version ", p.Version-1),
		fmt.Sprint("version ", p.Version), PolicyText(before.Policy.V), PolicyText(p.Policy.V))
}
