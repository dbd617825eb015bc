package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"superagent/internal/store/terms"
)

// Query picks the objects that have every term, and match the other fields where those are set.
// It needs a term, a person or a place.
type Query struct {
	Terms []string
	// Work picks tasks, reports and notes. Otherwise it picks triggers.
	Work          bool
	Person, Place string
	// After and Before go by when an object was stored.
	After, Before Time
}

// tag makes a filter into a term that no text yields, so that the index applies it.
func tag(kind, value string) string { return fmt.Sprintf("§%s%.80x", kind, strings.ToLower(value)) }

// joined gives work terms of its own, so that a search for it need not step through all that people said.
func joined(list []string, work bool, separator string) string {
	mark := ""
	if work {
		mark = "¶"
	}
	return mark + strings.Join(list, separator+mark)
}

// Index reads and writes the words by which objects are found.
type Index struct{ tx *Tx }

// add makes an object searchable.
func (g Index) add(id string, work bool, threadID, text string, people ...string) {
	list := terms.OfText(text)
	if thread, found := g.tx.Threads.Find(threadID); found {
		list = append(list, tag("w", thread.Source), tag("w", thread.Place), tag("w", thread.ID))
	}
	for _, person := range people {
		list = append(list, tag("p", person))
	}
	g.tx.ofAnyone().exec(`INSERT INTO documents (id, at) VALUES (?, ?)`, id, g.tx.Now)
	value := "?"
	if g.tx.postgres {
		value = "array_to_tsvector(string_to_array(?, ' '))"
	}
	g.tx.ofAnyone().exec(
		`INSERT INTO words (rowid, terms) VALUES ((SELECT seq FROM documents WHERE id = ?), `+value+`)`,
		id, joined(list, work, " "))
}

func (g Index) drop(id string) {
	if seq, found := one[int64](g.tx.ofAnyone(), `DELETE FROM documents WHERE id = ? RETURNING seq`, id); found {
		g.tx.ofAnyone().exec(`DELETE FROM words WHERE rowid = ?`, seq)
	}
}

// Search returns the newest matches. It stops at limit, so only words that seldom meet cost more in a larger store.
func (g Index) Search(q Query, limit int) []Match {
	first, last := g.span(q)
	return g.between(q, first, last, limit)
}

// Fits reports whether an object is of a query's person, place and time, whatever its words.
func (g Index) Fits(id string, q Query) bool {
	seq, found := one[int64](g.tx, `SELECT seq FROM documents WHERE id = ?`, id)
	if first, last := g.span(q); !found || seq < first || seq >= last {
		return false
	}
	q.Terms = nil
	return q.Person+q.Place == "" || len(g.between(q, seq, seq+1, 1)) > 0
}

func (g Index) span(q Query) (first, last int64) {
	last = Latest
	if q.After != 0 {
		first = g.firstStoredSince(q.After)
	}
	if q.Before != 0 {
		last = g.firstStoredSince(q.Before)
	}
	return first, last
}

func (g Index) between(q Query, first, last int64, limit int) []Match {
	list := slices.Clone(q.Terms)
	if q.Person != "" {
		list = append(list, tag("p", q.Person))
	}
	if q.Place != "" {
		list = append(list, tag("w", q.Place))
	}
	// Terms hold only letters, digits and marks, so quoting them is enough.
	matches, args := `words MATCH ?`, []any{`"` + joined(list, q.Work, `" "`) + `"`}
	if g.tx.postgres {
		// Rare and common terms need different plans, so this mode keeps none.
		matches = `terms @@ CAST(? AS TSQUERY)`
		args = []any{pgx.QueryExecModeCacheDescribe, `'` + joined(list, q.Work, `' & '`) + `'`}
	}
	return all[Match](g.tx,
		`SELECT rowid FROM words WHERE `+matches+` AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?`,
		append(args, first, last, limit)...)
}

// Match is an object's place in the index. Most are only ranked, so their ids are not read.
type Match int64

// Matched returns the id of a match.
func (g Index) Matched(m Match) string {
	return must[string](g.tx, `SELECT id FROM documents WHERE seq = ?`, m)
}

func (g Index) firstStoredSince(at Time) int64 {
	if seq, found := one[int64](g.tx, `SELECT seq FROM documents WHERE at >= ? ORDER BY at, seq LIMIT 1`, at); found {
		return seq
	}
	return Latest
}
