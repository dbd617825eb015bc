package identity

import (
	"cmp"
	"slices"
	"strings"

	"superagent/internal/config"
	"superagent/internal/store"
)

// Linked adds the accounts that people have linked themselves. Where the settings say otherwise, they win.
func (p People) Linked(tx *store.Tx) People {
	for _, link := range tx.Links.All() {
		if p.Identify(link.Handle) != link.Handle {
			continue
		}
		p = slices.Clone(p)
		i := slices.IndexFunc(p, func(person config.Person) bool { return person.Name == link.Person })
		if i < 0 { // their id is the handle of their first account
			i, p = len(p), append(p, withAccount(config.Person{Name: link.Person}, link.Person))
		}
		p[i] = withAccount(p[i], link.Handle)
	}
	return p
}

// withAccount fills in an account, unless the person has one there.
func withAccount(p config.Person, handle string) config.Person {
	source, id, _ := strings.Cut(handle, ":")
	for _, account := range p.Accounts() {
		if account.Source == source {
			*account.ID = cmp.Or(*account.ID, id)
		}
	}
	return p
}
