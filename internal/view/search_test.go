package view

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/testkit"
)

func open(t testing.TB, url, dir string) *store.Store {
	s, err := store.Open(t.Context(), url, dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func hear(tx *store.Tx, place, ref, person, text string) store.Trigger {
	thread := tx.Threads.Ensure(store.Thread{Source: "slack", Place: place, Ref: ref})
	return tx.Triggers.Add(store.Trigger{
		Key: store.NewID(""), Thread: thread.ID, Event: store.Message, Person: person, At: tx.Now, Text: text,
	})
}

func TestSearch(t *testing.T) {
	const login, chinese, japanese = "The login page crashed twice", "数据库连接超时了", "ログイン画面でエラーが出ます"
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		require.NoError(t, open(t, url, dir).Do(t.Context(), func(tx *store.Tx) {
			hear(tx, "C1", "1", "ana", login)
			hear(tx, "C2", "2", "ben", chinese)
			hear(tx, "C2", "3", "ana", japanese)
			deleted := hear(tx, "C1", "4", "ana", "login password")
			deleted.Text = ""
			tx.Triggers.Save(deleted)
			for _, c := range []struct {
				query  string
				filter store.Query
				want   []string
			}{
				{query: "why is the LOGIN crashing?", want: []string{login}},
				{query: "login unheard-of", want: []string{login}},
				{query: "password"},
				{query: `login" OR * ' & !(`, want: []string{login}},
				{query: "连接", want: []string{chinese}},
				{query: "库", want: []string{chinese}},
				{query: "ﾛｸﾞｲﾝのエラー", want: []string{japanese}},
				{query: "login", filter: store.Query{Person: "ben"}},
				{filter: store.Query{Person: "Ana", Place: "slack:C2 (private)"}, want: []string{japanese}},
				{query: "login", filter: store.Query{After: tx.Now, Before: tx.Now + 1}, want: []string{login}},
				{query: "login", filter: store.Query{After: tx.Now + 1}},
				{query: "login", filter: store.Query{Before: tx.Now}},
			} {
				line, err := Search(tx, Scope{}, c.query, c.filter)
				assert.NoError(t, err)
				var got []string
				for _, hit := range line.Found {
					got = append(got, hit.Text)
				}
				assert.Equal(t, c.want, got, "%q %+v", c.query, c.filter)
			}
		}))
	})
}

func TestSearchLooksPastWhatIsPrivate(t *testing.T) {
	require.NoError(t, open(t, "", t.TempDir()).Do(t.Context(), func(tx *store.Tx) {
		public := hear(tx, "C1", "1", "ana", "the budget")
		tx.Threads.Ensure(store.Thread{Source: "slack", Place: "D1", Audience: "ben"})
		for range hitsRead - 1 {
			hear(tx, "D1", "", "ben", "my budget")
		}
		line, err := Search(tx, Scope{}, "budget", store.Query{})
		require.NoError(t, err)
		require.Len(t, line.Found, 1)
		assert.Equal(t, public.ID, line.Found[0].ID)
	}))
}

func TestPagesOfAnyTextAddUpToIt(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("a \n\"é语😀")
	for range 200 {
		text := make([]rune, random.IntN(3*pageSize))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		line := Line{ID: "x"}.page(string(text), 0, 1+random.IntN(pageSize))
		whole := line.Text
		for line.More != "" {
			var left, offset int
			_, err := fmt.Sscanf(line.More, "%d more characters: recall(x, offset=%d)", &left, &offset)
			require.NoError(t, err)
			require.Equal(t, len(text), left+offset)
			line = Line{ID: "x"}.page(string(text), offset, pageSize)
			whole += line.Text
			require.NotContains(t, line.String(), "\n")
		}
		require.Equal(t, string(text), whole)
	}
}
