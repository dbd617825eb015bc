package memory

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
	"superagent/internal/store"
	"superagent/internal/testing/standin/fakeembed"
	"superagent/internal/testing/testkit"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	travel = "Air travel is economy class."
	ana    = "person:ana"
)

type shelf struct {
	*testing.T
	*Memory
	server *fakeembed.Server
	cfg    config.Server
}

// withShelf runs a test on a store whose oldest note is travel, with too many others to give a task all.
func withShelf(t *testing.T, test func(*shelf)) {
	testkit.OnBothDatabases(t, func(t *testing.T, url, dir string) {
		db, err := store.Open(t.Context(), url, dir)
		require.NoError(t, err)
		defer db.Close()
		s := &shelf{T: t, server: fakeembed.New("travel flight plane", "lunch catering")}
		defer s.server.Close()
		s.cfg.Embeddings = config.Embeddings{BaseURL: s.server.URL, APIKey: fakeembed.Key, Name: "small"}
		s.Memory = New(s.cfg, db, slog.New(slog.DiscardHandler))
		s.put(store.Note{Text: travel}, 1)
		s.put(store.Note{Text: "Server %d is in the basement."}, 40)
		test(s)
	})
}

func (s *shelf) restart() { s.Memory = New(s.cfg, s.store, s.log) }

func (s *shelf) do(fn func(*store.Tx)) { require.NoError(s, s.store.Do(s.Context(), fn)) }

func (s *shelf) put(n store.Note, copies int) {
	s.do(func(tx *store.Tx) {
		for i := range copies {
			numbered := n
			numbered.Text = strings.ReplaceAll(n.Text, "%d", fmt.Sprint(i))
			tx.Notes.Put(numbered)
		}
	})
}

// brief starts a task for an audience, and returns the notes in its brief.
func (s *shelf) brief(audience, text string) (notes []string) {
	var mail store.Mail
	s.do(func(tx *store.Tx) {
		thread := tx.Threads.Ensure(store.Thread{Source: "slack", Place: store.NewID(""), Audience: audience})
		task := tx.Tasks.Add(store.Task{
			Title: "Work", Brief: text, Askers: []string{thread.ID}, People: []string{"ana"},
		})
		mail = store.Mail{Agent: task.ID, Kind: store.BriefMail, Object: task.ID}
		tx.Mail.Add(mail)
	})
	require.NoError(s, s.Brief(s.Context(), mail.Agent))
	s.do(func(tx *store.Tx) {
		for _, l := range view.Mail(tx, mail).Notes {
			notes = append(notes, l.Text)
		}
	})
	return notes
}

func (s *shelf) search(query string, filter store.Query) (texts []string) {
	meaning := s.Meaning(s.Context(), store.Router, query, true)
	s.do(func(tx *store.Tx) {
		l, err := view.SearchWith(tx, view.Scope{}, query, meaning, filter)
		require.NoError(s, err)
		for _, hit := range l.Found {
			texts = append(texts, hit.Text)
		}
	})
	return texts
}

func TestAudiencesHoldAndDoNotCrowdEachOtherOut(t *testing.T) {
	withShelf(t, func(s *shelf) {
		const guests = "guests:slack:C9"
		s.put(store.Note{Audience: ana, Text: "Ana's air travel %d is secret."}, 300)
		s.put(store.Note{Audience: guests, Text: "Guests sign in."}, 1)
		require.NoError(s, s.CatchUp(s.Context()))
		for _, given := range []int{45, 30} { // with the model, and without
			assert.Equal(s, []string{travel}, s.brief(store.Team, "air travel"))
			assert.Equal(s, []string{travel}, s.brief("person:ben", "air travel"))
			assert.Equal(s, []string{"Guests sign in."}, s.brief(guests, "air travel"))
			own := s.brief(ana, "economy travel")
			assert.Len(s, own, given)
			assert.Contains(s, own, travel)
			assert.Contains(s, fmt.Sprint(own), "secret")
			found := s.search("air travel", store.Query{})
			assert.Contains(s, found, travel)
			assert.NotContains(s, fmt.Sprint(found), "secret")
			assert.NotContains(s, found, "economy travel", "the brief of a private task")
			s.cfg.Embeddings = config.Embeddings{}
			s.restart()
		}
	})
}

func TestStandingNotesComeWithAnyWork(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.put(store.Note{Text: "Always answer briefly."}, 1)
		assert.Equal(s, []string{"Always answer briefly."}, s.brief(store.Team, "mend it"))
		s.put(store.Note{Text: "回答要简短", Person: "ana", Standing: true}, 1)
		s.put(store.Note{Text: "Rule %d", Person: "ben", Standing: true}, 50)
		got := s.brief(store.Team, "economy")
		assert.Len(s, got, store.MaxStanding+1)
		assert.Subset(s, got, []string{"回答要简短", travel}, "the requester's own come first")
	})
}

func TestARenamedPersonKeepsTheirNotesWords(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.put(store.Note{Audience: "person:slack:UANA", Text: "I use vim."}, 1)
		s.do(func(tx *store.Tx) {
			work.AdoptPeople(tx, []config.Person{{Name: "ana", Slack: "UANA"}})
		})
		assert.Equal(s, []string{"I use vim."}, s.brief(ana, "set up vim"))
	})
}

func TestMeaningFindsWhatWordsDoNot(t *testing.T) {
	withShelf(t, func(s *shelf) {
		assert.Empty(s, s.brief(store.Team, "order the catering"), "nothing is embedded yet")
		require.NoError(s, s.CatchUp(s.Context()))
		assert.Equal(s, []string{"order the catering"}, s.search("lunch", store.Query{}))
		assert.Empty(s, s.search("lunch", store.Query{Person: "ben"}))
		assert.Empty(s, s.search("lunch", store.Query{Before: 1}))
		assert.Len(s, s.search("lunch", store.Query{Person: "ana", After: 1}), 1)
		assert.Equal(s, []string{travel}, s.search("plane", store.Query{}))
		assert.Equal(s, []string{travel}, s.brief(store.Team, "book a flight"))

		s.put(store.Note{Text: "Catering is vegan."}, 1)
		assert.Equal(s, []string{"Catering is vegan."}, s.brief(store.Team, "get lunch"), "a new one counts at once")
		s.do(func(tx *store.Tx) {
			n, _ := tx.Notes.Saying(store.Team, travel)
			require.NoError(s, work.CorrectNote(tx, view.Scope{}, "ana", n.ID, "Desks are shared."))
		})
		assert.Empty(s, s.brief(store.Team, "book a flight"), "a vector goes with its text")
	})
}

func TestWorkGoesOnByWordsWhileTheServerIsDown(t *testing.T) {
	withShelf(t, func(s *shelf) {
		s.server.Down.Store(true)
		assert.Equal(s, []string{travel}, s.brief(store.Team, "economy"))
		assert.Equal(s, []string{travel}, s.brief(store.Team, "economy"))
		assert.EqualValues(s, 1, s.server.Calls.Load(), "it is left alone for a while")
		require.ErrorContains(s, s.CatchUp(s.Context()), "503")

		s.server.Down.Store(false)
		require.NoError(s, s.CatchUp(s.Context()))
		assert.Equal(s, []string{travel}, s.brief(store.Team, "book a flight"))
	})
}

func TestAnotherModelStartsAfreshAndTheSameOneDoesNot(t *testing.T) {
	withShelf(t, func(s *shelf) {
		for _, c := range []struct {
			model string
			texts int64
		}{{"small", 41}, {"small", 41}, {"large", 82}} {
			s.cfg.Embeddings.Name = c.model
			s.restart()
			require.NoError(s, s.CatchUp(s.Context()))
			assert.Equal(s, c.texts, s.server.Texts.Load())
		}
		s.do(func(tx *store.Tx) { tx.Vectors.DropOthers(s.key) })
		assert.Equal(s, []string{travel}, s.brief(store.Team, "book a flight"))
	})
}

func TestARefusedTextHoldsNothingUpAndBadSettingsSkipNothing(t *testing.T) {
	withShelf(t, func(s *shelf) {
		long := "Catering is vegan." + strings.Repeat(" Truly.", 130)
		s.put(store.Note{Text: fakeembed.Poison}, 1)
		s.put(store.Note{Text: long}, 1)
		good := s.model
		s.model.APIKey = "wrong-secret"
		err := s.CatchUp(s.Context())
		require.ErrorContains(s, err, "401")
		assert.NotContains(s, err.Error(), "wrong-secret")
		s.model.APIKey, s.model.Name = good.APIKey, ""
		require.ErrorContains(s, s.CatchUp(s.Context()), "400")

		s.model = good
		require.NoError(s, s.CatchUp(s.Context()))
		assert.Equal(s, []string{long[:400]}, s.brief(store.Team, "get lunch"))
		assert.Equal(s, []string{travel}, s.brief(store.Team, "book a flight"))
	})
}

func TestEmbeddingIsChargedAndStopsAtTheDaysBudget(t *testing.T) {
	withShelf(t, func(s *shelf) {
		now := store.Now()
		s.store.Clock = func() store.Time { return now } // so that the day cannot end
		s.cfg.Embeddings.Price.Input, s.cfg.Budgets.Day.Money = 2, 0.0001
		s.restart()
		require.NoError(s, s.CatchUp(s.Context()))
		assert.EqualValues(s, batchSize, s.server.Texts.Load())
		s.brief(store.Team, "book a flight")
		s.do(func(tx *store.Tx) {
			assert.EqualValues(s, 2*4, tx.Spend.Of(tx.Tasks.Active(1)[0].ID, "").Cost)
			assert.EqualValues(s, 2*(5+31*6+4), tx.Spend.Of(work.EverythingAccount, tx.Now.Day()).Cost)
		})
	})
}
