package view

import "superagent/internal/store"

// part is untrusted whoever sent it, since they only passed it on.
func (s Scope) part(tx *store.Tx, id string) object {
	p, found := tx.Parts.Find(id)
	if !found {
		return object{}
	}
	return object{p.Text, id + ".txt", s.Sees(tx.Threads.Get(p.Thread)), func(offset int) Line {
		return Line{ID: id, Kind: "part", Thread: p.Thread, Title: p.Name, Untrusted: true}.page(p.Text, offset,
			pageSize)
	}}
}
