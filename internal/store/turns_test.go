package store

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/testing/testkit"
)

const anasRouter = "router/person:ana"

// audiences are two replicas on a store in which the team and Ana each have a thread and a task.
type audiences struct {
	*testing.T
	one, other *Store
	team, anas Task
}

func newAudiences(t *testing.T) *audiences {
	url := testkit.Postgres(t)
	a := &audiences{T: t, one: open(t, url, ""), other: open(t, url, "")}
	require.NoError(t, a.one.Do(t.Context(), func(tx *Tx) {
		a.team = tx.Tasks.Add(Task{Askers: []string{tx.Threads.Add(Thread{Source: API}).ID}})
		hers := tx.Threads.Add(Thread{Source: API, Ref: "ana", Audience: PersonAudience("ana")})
		a.anas = tx.Tasks.Add(Task{Askers: []string{hers.ID}})
	}))
	return a
}

func step(tx *Tx, id string) {
	agent := tx.Agents.Get(id)
	agent.Step++
	tx.Agents.Save(agent)
	tx.Spend.Add(Spend{Account: "day", Steps: 1})
}

// addTask adds a task in the team's thread.
func (a *audiences) addTask(parent string) (id string) {
	require.NoError(a, a.one.Do(a.Context(), func(tx *Tx) {
		id = tx.Tasks.Add(Task{Askers: a.team.Askers, Parent: parent}).ID
	}))
	return id
}

// hold keeps a step of an agent's open until release, however long that takes.
func (a *audiences) hold(agent string) (release func()) {
	held, free := make(chan struct{}), make(chan struct{})
	var holder sync.WaitGroup
	holder.Go(func() {
		assert.NoError(a, a.one.DoFor(a.Context(), agent, func(tx *Tx) {
			tx.exec(`SELECT set_config('idle_in_transaction_session_timeout', '0', true)`)
			step(tx, agent)
			close(held)
			<-free
		}))
	})
	<-held
	return sync.OnceFunc(func() {
		close(free)
		holder.Wait()
	})
}

// awaitWaitingForAudience returns once n of this store's writers wait to have an audience's lock alone.
func (a *audiences) awaitWaitingForAudience(n int) {
	require.Eventually(a, func() bool {
		waiting, _ := Get(a.Context(), a.one, func(tx *Tx) int {
			return must[int](tx, `SELECT COUNT(*) FROM pg_stat_activity waiter
				WHERE wait_event = 'advisory' AND query NOT LIKE '%lock_timeout%' AND EXISTS (
				SELECT 1 FROM pg_locks held WHERE held.pid = ANY (pg_blocking_pids(waiter.pid))
				AND held.locktype = 'advisory' AND held.objid = CAST(hashtext(current_schema()) AS OID))`)
		})
		return waiting == n
	}, time.Minute, time.Millisecond)
}

func (a *audiences) steps(id string) int {
	agent, err := Get(a.Context(), a.one, func(tx *Tx) Agent { return tx.Agents.Get(id) })
	require.NoError(a, err)
	return agent.Step
}

func TestAHeldTransactionHoldsUpOnlyItsOwnAudienceAndTheWholeStore(t *testing.T) {
	a := newAudiences(t)
	release := a.hold(anasRouter)
	defer release()
	waiting := make(chan error, 2)
	go func() { waiting <- a.other.DoFor(t.Context(), a.anas.ID, func(tx *Tx) { step(tx, anasRouter) }) }()
	go func() { waiting <- a.other.Do(t.Context(), func(tx *Tx) { step(tx, anasRouter) }) }()
	require.Eventually(t, func() bool {
		n, _ := Get(t.Context(), a.one, func(tx *Tx) int {
			return must[int](tx, `SELECT COUNT(*) FROM pg_stat_activity
				WHERE wait_event = 'PgSleep' AND query LIKE '-- Takes the store%'`)
		})
		return n > 0
	}, time.Minute, time.Millisecond, "a writer waits for the whole store")

	for _, s := range []*Store{a.one, a.other} {
		require.NoError(t, s.Share(t.Context(), Team, func(tx *Tx) {
			heard := tx.Triggers.Add(Trigger{Key: NewID(""), Thread: a.team.Thread(), Text: "hello"})
			tx.Mail.Add(Mail{Agent: Router, Object: heard.ID})
			tx.Wake(Router, heard.ID, "")
		}))
		require.NoError(t, s.DoFor(t.Context(), a.team.ID, func(tx *Tx) { step(tx, a.team.ID) }))
	}
	assert.Empty(t, waiting)
	release()
	assert.NoError(t, <-waiting)
	assert.NoError(t, <-waiting)
	assert.Equal(t, 3, a.steps(anasRouter))
	assert.Equal(t, 2, a.steps(a.team.ID))
}

func TestAHeldTaskHoldsUpItsSubagentsButNoOtherTaskOrThread(t *testing.T) {
	a := newAudiences(t)
	sibling, subagent := a.addTask(""), a.addTask(a.team.ID)
	var post Post
	require.NoError(t, a.one.Do(t.Context(), func(tx *Tx) { post, _ = tx.Posts.Add(Post{Thread: a.team.Thread()}) }))
	release := a.hold(a.team.ID)
	defer release()

	for _, s := range []*Store{a.one, a.other} {
		require.NoError(t, s.DoFor(t.Context(), sibling, func(tx *Tx) { step(tx, sibling) }))
		require.NoError(t, s.DoFor(t.Context(), post.Thread, func(tx *Tx) { tx.Posts.Save(post) }))
	}
	waiting := make(chan error)
	go func() { waiting <- a.other.DoFor(t.Context(), subagent, func(tx *Tx) { step(tx, subagent) }) }()
	a.awaitWaitingForAudience(1)
	release()
	assert.NoError(t, <-waiting)
	assert.Equal(t, []int{2, 1}, []int{a.steps(sibling), a.steps(subagent)})
}

// So they leave connections for others and, if their own process freezes, are not granted the lock one by one.
func TestTheWritersOfAStuckAudienceSoonWaitOnOneConnection(t *testing.T) {
	a := newAudiences(t)
	ids := []string{a.anas.ID, a.anas.Thread()}
	for range 2 * maxWriters {
		ids = append(ids, a.addTask(""))
	}
	releaseTeam, releaseAna := a.hold(Router), a.hold(anasRouter)
	defer releaseTeam()
	defer releaseAna()
	var (
		stuck sync.WaitGroup
		made  atomic.Int64
	)
	for _, id := range ids {
		stuck.Go(func() { assert.NoError(t, a.other.DoFor(t.Context(), id, func(*Tx) { made.Add(1) })) })
	}
	a.awaitWaitingForAudience(2)
	assert.Equal(t, 2, a.other.writer.Stats().InUse)
	require.NoError(t, a.other.Share(t.Context(), PersonAudience("ben"), func(*Tx) {}))
	releaseTeam()
	releaseAna()
	stuck.Wait()
	assert.EqualValues(t, len(ids), made.Load())
}

func TestAChangeThatGoesBeyondItsScopeIsMadeOnceInAWiderOne(t *testing.T) {
	a := newAudiences(t)
	sibling, subagent := a.addTask(""), a.addTask(a.team.ID)
	own, team := scope{narrow: true, audience: Team, owner: a.team.ID}, scope{narrow: true, audience: Team}
	tries := func(change func(*Tx)) (scopes []scope) {
		before := a.steps(a.team.ID)
		require.NoError(t, a.one.DoFor(t.Context(), a.team.ID, func(tx *Tx) {
			scopes = append(scopes, tx.scope)
			step(tx, a.team.ID)
			change(tx)
		}))
		assert.Equal(t, before+1, a.steps(a.team.ID))
		return scopes
	}
	for name, change := range map[string]func(*Tx){
		"its mailbox":  func(tx *Tx) { tx.Mail.Add(Mail{Agent: a.team.ID}) },
		"its subagent": func(tx *Tx) { step(tx, subagent) },
		"its wakeup":   func(tx *Tx) { tx.Wake(a.team.ID, "", "") },
	} {
		assert.Equal(t, []scope{own}, tries(change), name)
	}
	for name, change := range map[string]func(*Tx){
		"another task": func(tx *Tx) { step(tx, sibling) },
		"its Router":   func(tx *Tx) { tx.Wake(Router, "", "") },
		"a new task":   func(tx *Tx) { tx.Tasks.Add(Task{Parent: a.team.ID}) },
		"a report":     func(tx *Tx) { tx.Reports.Add(Report{Task: a.team.ID}) },
		"a post":       func(tx *Tx) { tx.Posts.Add(Post{Thread: a.team.Thread()}) },
	} {
		assert.Equal(t, []scope{own, team}, tries(change), name)
	}
	for name, change := range map[string]func(*Tx){
		"another's agent":    func(tx *Tx) { step(tx, a.anas.ID) },
		"another's mailbox":  func(tx *Tx) { tx.Mail.Add(Mail{Agent: anasRouter}) },
		"another's thread":   func(tx *Tx) { tx.Threads.Subscribe(a.team.ID, a.anas.Thread()) },
		"a new thread":       func(tx *Tx) { tx.Threads.Add(Thread{Source: API, Ref: "ben", Audience: "person:ben"}) },
		"a raise":            func(tx *Tx) { tx.Spend.Add(Spend{Account: "day", Raises: 1}) },
		"a mark":             func(tx *Tx) { tx.Marks.Set("paused", "yes") },
		"a write that reads": func(tx *Tx) { tx.Threads.SetAudience(API, "nowhere", Team) },
	} {
		assert.Equal(t, []scope{own, team, {}}, tries(change), name)
	}
}

func TestWritersOfEveryScopeLoseNoUpdate(t *testing.T) {
	a := newAudiences(t)
	sibling, subagent := a.addTask(""), a.addTask(a.team.ID)
	var writers sync.WaitGroup
	for i := range 20 {
		s, ctx := []*Store{a.one, a.other}[i%2], t.Context()
		steps := func(ids ...string) func(*Tx) {
			return func(tx *Tx) {
				for _, id := range ids {
					step(tx, id)
				}
			}
		}
		for _, write := range []func(context.Context) error{
			func(ctx context.Context) error { return s.DoFor(ctx, a.team.ID, steps(a.team.ID)) },
			func(ctx context.Context) error { return s.DoFor(ctx, subagent, steps(a.team.ID)) },
			func(ctx context.Context) error { return s.DoFor(ctx, sibling, steps(a.team.ID)) },
			func(ctx context.Context) error { return s.DoFor(ctx, anasRouter, steps(a.anas.ID)) },
			func(ctx context.Context) error { return s.DoFor(ctx, a.anas.Thread(), steps(a.anas.ID, a.team.ID)) },
			func(ctx context.Context) error { return s.Share(ctx, Team, steps(a.team.ID, a.anas.ID)) },
			func(ctx context.Context) error { return s.Do(ctx, steps(a.team.ID, a.anas.ID)) },
		} {
			writers.Go(func() { assert.NoError(t, write(ctx)) })
		}
	}
	writers.Wait()
	assert.Equal(t, 120, a.steps(a.team.ID))
	assert.Equal(t, 80, a.steps(a.anas.ID))
	spent, err := Get(t.Context(), a.one, func(tx *Tx) Spend { return tx.Spend.Of("day", "") })
	require.NoError(t, err)
	assert.EqualValues(t, 200, spent.Steps)
}

func TestBusyAudiencesDoNotStarveAWriterOfTheWholeStore(t *testing.T) {
	a := newAudiences(t)
	ctx, stop := context.WithCancel(t.Context())
	var (
		busy    sync.WaitGroup
		commits atomic.Int64
	)
	for _, s := range []*Store{a.one, a.other} {
		for _, id := range []string{a.team.ID, a.anas.ID} {
			busy.Go(func() {
				for ctx.Err() == nil {
					_ = s.DoFor(ctx, id, func(tx *Tx) { tx.exec(`SELECT pg_sleep(0.06)`) })
					commits.Add(1)
				}
			})
		}
	}
	require.Eventually(t, func() bool { return commits.Load() > 4 }, time.Minute, time.Millisecond)
	before := commits.Load()
	require.NoError(t, a.one.Do(t.Context(), func(*Tx) {
		assert.Less(t, commits.Load()-before, int64(100), "it is in by its third try or so")
	}))
	stop()
	busy.Wait()
}

func TestATransactionReadsWhatItLastWroteAndNotWhatItOnlyChanged(t *testing.T) {
	require.NoError(t, open(t, "", t.TempDir()).Do(t.Context(), func(tx *Tx) {
		id := tx.Tasks.Add(Task{People: []string{"ana"}}).ID
		task := tx.Tasks.Get(id)
		task.People[0] = "ben"
		assert.Equal(t, "ana", tx.Tasks.Get(id).Requester())
		tx.Tasks.Save(task)
		assert.Equal(t, "ben", tx.Tasks.Get(id).Requester())
		tx.Tasks.MarkStarted(id, 1)
		assert.Equal(t, 1, tx.Tasks.Get(id).Started)

		assert.Empty(t, tx.Calls.Unfinished(id))
		tx.Calls.Add(Call{ID: "call_1", Agent: id, State: Queued})
		assert.Empty(t, tx.Calls.UnfinishedChores(id))
		call := tx.Calls.Unfinished(id)[0]
		call.State = Finished
		tx.Calls.Save(call)
		assert.Empty(t, tx.Calls.Unfinished(id))
	}))
}
