package view

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/testkit"
)

// prose gives words as unevenly used as people's are.
type prose struct {
	*rand.Rand
	vocabulary *rand.Zipf
}

func newProse(seed uint64) prose {
	random := rand.New(rand.NewPCG(seed, 2))
	return prose{random, rand.NewZipf(random, 1.1, 2, 50_000)}
}

func (p prose) words(n int) string {
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "w%d ", p.vocabulary.Uint64())
	}
	return text.String()
}

// talk adds the nth message. Threads have ten, and one thread in five has a task and its report.
func (p prose) talk(tx *store.Tx, n int) string {
	t := hear(tx, fmt.Sprint("C", n/10%20), fmt.Sprint(n/10), fmt.Sprint("p", p.IntN(50)), p.words(12))
	if n%50 == 0 {
		task := tx.Tasks.Add(store.Task{
			Title: p.words(5), Brief: p.words(40), Askers: []string{t.Thread}, People: []string{t.Person},
		})
		tx.Reports.Add(store.Report{Task: task.ID, Text: p.words(40)})
	}
	return t.ID
}

func BenchmarkRecallAndSearch(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { growAndLook(b, open(b, "", b.TempDir())) })
	b.Run("PostgreSQL", func(b *testing.B) { growAndLook(b, open(b, testkit.Postgres(b), "")) })
}

func growAndLook(b *testing.B, s *store.Store) {
	var ids []string
	people := newProse(1)
	for _, size := range []int{50_000, 500_000} {
		for len(ids) < size {
			require.NoError(b, s.Do(b.Context(), func(tx *store.Tx) {
				for range 100 {
					ids = append(ids, people.talk(tx, len(ids)))
				}
			}))
		}
		timeLooks(b, fmt.Sprint("recall/", size), s, func(tx *store.Tx, p prose) (Line, error) {
			return Recall(tx, Scope{}, ids[p.IntN(size)], 0)
		})
		timeLooks(b, fmt.Sprint("search/", size), s, func(tx *store.Tx, p prose) (Line, error) {
			return Search(tx, Scope{}, p.words(1+p.IntN(3)), store.Query{})
		})
	}
}

// timeLooks asks the same of each size.
func timeLooks(b *testing.B, name string, s *store.Store, look func(*store.Tx, prose) (Line, error)) {
	b.Run(name, func(b *testing.B) {
		var took []time.Duration
		for asker := newProse(2); b.Loop(); {
			began := time.Now()
			require.NoError(b, s.Read(b.Context(), func(tx *store.Tx) error { _, err := look(tx, asker); return err }))
			took = append(took, time.Since(began))
		}
		slices.Sort(took)
		b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
	})
}
