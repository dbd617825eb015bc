// Package chosen keeps the model that was picked in the console. One with a key is stored sealed,
// once for each data folder that uses the store, so that neither the store nor a backup gives the key away.
package chosen

import (
	"context"
	"encoding/json"
	"net/url"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/work"
)

const modelMark = "model/chosen"

// record is what the mark holds. If it is Sealed, its secrets are left out.
type record struct {
	config.Choice
	Sealed bool `json:"sealed,omitempty"`
}

func parse(text string) (r record) {
	_ = json.Unmarshal([]byte(text), &r) // there is none until one is picked
	return r
}

func (r record) String() string {
	text, _ := json.Marshal(r) // strings and numbers always encode
	return string(text)
}

// withheld is r with neither its key nor a login in its address.
func (r record) withheld() record {
	if u, err := url.Parse(r.BaseURL); err == nil && u.User != nil {
		u.User = nil
		r.BaseURL, r.Sealed = u.String(), true
	}
	r.APIKey, r.Sealed = "", r.Sealed || r.APIKey != ""
	return r
}

// Model returns the choice, if there is one, as the processes of a data folder can know it.
func Model(tx *store.Tx, dataDir string) config.Choice {
	r := parse(tx.Marks.Get(modelMark))
	if !r.Sealed {
		return r.Choice
	}
	if h, err := readHolder(dataDir); err == nil {
		mine, _ := tx.SealedChoices.Find(h.name())
		if text, err := h.open(mine.Sealed); err == nil {
			return parse(text).Choice
		}
	}
	r.KeyLost = true
	return r.Choice
}

// Read is Model in a transaction of its own.
func Read(ctx context.Context, s *store.Store, dataDir string) (config.Choice, error) {
	return store.Get(ctx, s, func(tx *store.Tx) config.Choice { return Model(tx, dataDir) })
}

// Choose keeps a model for every process to use, and has parked work try it.
func Choose(tx *store.Tx, dataDir string, c config.Choice) error {
	public := record{Choice: c}.withheld()
	tx.Marks.Set(modelMark, public.String())
	tx.SealedChoices.DropCopies()
	work.Resume(tx, "a model was chosen")
	if !public.Sealed {
		return nil
	}
	if err := enrol(tx, dataDir); err != nil {
		return err
	}
	return handOut(tx, c)
}

// enrol has a data folder ask for a copy.
func enrol(tx *store.Tx, dataDir string) error {
	h, err := ensureHolder(dataDir)
	if err != nil {
		return err
	}
	if _, found := tx.SealedChoices.Find(h.name()); !found {
		tx.SealedChoices.Put(store.SealedChoice{Holder: h.name()})
	}
	return nil
}

// handOut seals the address with the key, so that a change to the mark cannot send the key elsewhere.
func handOut(tx *store.Tx, c config.Choice) error {
	for _, name := range tx.SealedChoices.Wanting() {
		sealed, err := sealFor(name, record{Choice: c}.String())
		if err != nil {
			return err
		}
		tx.SealedChoices.Put(store.SealedChoice{Holder: name, Sealed: sealed})
	}
	return nil
}

// Withhold takes the key out of a copy of a store that no server has sealed it in yet.
func Withhold(ctx context.Context, file string) error {
	return store.EditCopy(ctx, file, modelMark, func(text string) string {
		if r := parse(text); r != r.withheld() {
			return r.withheld().String()
		}
		return text
	})
}
