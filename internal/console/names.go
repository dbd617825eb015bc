package console

import (
	"cmp"
	"context"
	"regexp"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"superagent/internal/store"
)

// nameLife is how long a page may show a name that has changed.
const nameLife = time.Minute

// chatHandle is an account whose id means nothing to people.
var chatHandle = regexp.MustCompile(`\b[a-z]+:[A-Z][A-Z0-9]+\b`)

// namer returns what puts, in place of such handles, what those people call themselves.
func namer(s *store.Store) func(text string) string {
	known := expirable.NewLRU[string, string](10_000, nil, nameLife)
	return func(text string) string {
		return chatHandle.ReplaceAllStringFunc(text, func(handle string) string {
			name, found := known.Get(handle)
			if !found {
				// A store that is down has failed the page already.
				name, _ = store.Get(context.Background(), s, func(tx *store.Tx) string {
					return tx.Triggers.NameOf(handle)
				})
			}
			if !found && name != "" {
				known.Add(handle, name)
			}
			return cmp.Or(name, handle)
		})
	}
}
