package watchdog

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"superagent/internal/store"
	"superagent/internal/temporal/heartbeat"
	"superagent/internal/temporal/wire"
	"superagent/internal/work"
)

// The kinds of incident, besides work.ProgressIncident. Trouble with a service has its source as its kind.
const (
	kindProcess  = "process"
	kindQueue    = "queue"
	kindWorkflow = "workflow"
	kindModel    = "model"
	kindPosts    = "posts"
	kindRefused  = "refused"
	kindHeld     = "held"
	kindReminder = "reminder"

	kindUnanswered = "unanswered"
	kindOutage     = "outage"
)

const (
	// maxRepairs is the most that one look makes, so that mending cannot become the next fault.
	maxRepairs = 50
	// maxBackoff is the most doublings of the interval between two repairs of one incident.
	maxBackoff = 5
	// A fault that is back within relapse intervals keeps its backoff.
	relapse    = 10
	memoryMark = "watchdog/memory"
)

// finding is a fault that a check sees now.
type finding struct {
	kind, subject string
	// text goes to maintainers, so it holds ids and nothing that anyone said.
	text string
	// patience is how many more looks must find it, in the same state, before it is an incident.
	patience int
	state    string
	// repair, if there is one, is told how often it has been tried, and says what it did.
	repair func(ctx context.Context, tries int) (string, error)
	// urgent has the repair made now, whatever the incident's backoff.
	urgent bool
}

func (f finding) key() string { return f.kind + " " + f.subject }

// memory is what one look leaves for the next.
type memory struct {
	At store.Time `json:"at"`
	// Cursor is the Seq at which the sample of tasks goes on.
	Cursor   int64              `json:"cursor"`
	Suspects map[string]suspect `json:"suspects,omitempty"`
	// Resting is set while the looks are the lookout's.
	Resting bool `json:"resting,omitempty"`
}

func recollect(tx *store.Tx) (last memory) {
	_ = json.Unmarshal([]byte(tx.Marks.Get(memoryMark)), &last) // there is none at the first look
	return last
}

func (l *look) remember(tx *store.Tx) {
	remembered, _ := json.Marshal(l.next) // strings and numbers always encode
	tx.Marks.Set(memoryMark, string(remembered))
}

// suspect is a finding, and how many looks in a row had it before.
type suspect struct {
	Subject string `json:"subject"`
	State   string `json:"state"`
	Looks   int    `json:"looks"`
}

// look is one round of checks.
type look struct {
	*Watchdog
	last, next memory
	open       []store.Incident
	// down holds the roles that no process plays.
	down  []string
	found []finding
	// checked holds the kinds that were looked for. Their open incidents close unless they were found.
	checked []string
}

func (l *look) find(f finding) { l.found = append(l.found, f) }

func (l *look) isOpen(kind, subject string) bool {
	return slices.ContainsFunc(l.open, func(i store.Incident) bool { return i.Kind == kind && i.Subject == subject })
}

// Patrol takes one look: it checks, mends, judges the tasks that have been busy, and tells maintainers.
func (w *Watchdog) Patrol(ctx context.Context) (wire.Patrolled, error) {
	defer heartbeat.Keep(ctx)()
	began := time.Now()
	l, err := w.begin(ctx)
	if err != nil {
		return wire.Patrolled{}, err
	}
	// A part that fails must not keep the others from their work.
	err = errors.Join(l.checkTemporal(ctx), l.checkModels(ctx), l.mend(ctx), w.announce(ctx), l.judgeBusy(ctx),
		w.announce(ctx))
	if err != nil && ctx.Err() == nil {
		w.Log.Warn("the Watchdog could not finish a look", "error", err)
	}
	patrolled := wire.Patrolled{Next: max(w.interval()-time.Since(began), w.interval()/2)}
	faultless := err == nil
	err = w.Store.Do(ctx, func(tx *store.Tx) {
		patrolled.Open = len(tx.Incidents.Open())
		patrolled.Quiet = faultless && len(l.next.Suspects) == 0 && l.rest(tx)
	})
	return patrolled, err
}

// begin starts a look, with the checks that need only the store.
func (w *Watchdog) begin(ctx context.Context) (*look, error) {
	l := &look{Watchdog: w}
	return l, w.Store.Read(ctx, func(tx *store.Tx) error {
		l.last = recollect(tx)
		l.next, l.open = memory{At: tx.Now, Cursor: l.last.Cursor, Suspects: map[string]suspect{}}, tx.Incidents.Open()
		l.checkStore(tx)
		return nil
	})
}

// mend makes the incidents agree with the findings, and makes the repairs that are due.
func (l *look) mend(ctx context.Context) error {
	var due []func() error
	err := l.Store.Do(ctx, func(tx *store.Tx) {
		l.found = slices.DeleteFunc(l.found, func(f finding) bool { return !l.confirmed(f) })
		for _, f := range l.found {
			earlier, _ := tx.Incidents.Last(f.kind, f.subject)
			i := work.OpenIncident(tx, f.kind, f.subject, f.text)
			if tx.Now.Sub(earlier.ClosedAt) < relapse*l.interval() {
				i.Repairs = earlier.Repairs
			}
			// Half an interval's slack, or a repair would always just miss its look.
			tries := i.Repairs
			if f.repair != nil && (f.urgent || i.RepairAt <= tx.Now.Add(l.interval()/2)) && len(due) < maxRepairs {
				i.Repairs, i.RepairAt = tries+1, tx.Now.Add(l.interval()<<min(tries, maxBackoff))
				tx.Incidents.Save(i)
				due = append(due, func() error { return l.repair(ctx, i.ID, f, tries) })
			}
		}
		l.closeCleared(tx)
		l.noteRefused(tx)
		for _, q := range tx.Inquiries.Open() {
			if tx.Triggers.Get(q.ID).At < l.last.At { // its workflow may be lost
				tx.Wake(wire.InquiryPrefix+q.Thread, q.ID, "a question still waits")
			}
		}
		l.remember(tx)
	})
	if err != nil {
		return err
	}
	for _, repair := range due {
		err = errors.Join(err, repair())
	}
	return err
}

// confirmed reports whether a finding is an incident, and has the next look know of it.
// One whose state has moved starts over, since that is progress.
func (l *look) confirmed(f finding) bool {
	s := suspect{Subject: f.subject, State: f.state}
	before, known := l.last.Suspects[f.key()] // it is not, if the last look left out its check
	moved := known && before.State != f.state
	if known && !moved {
		s.Looks = before.Looks + 1
	}
	l.next.Suspects[f.key()] = s
	return s.Looks >= f.patience || ((!moved || f.state == "") && l.isOpen(f.kind, f.subject))
}

func (l *look) closeCleared(tx *store.Tx) {
	for _, i := range tx.Incidents.Open() {
		found := slices.ContainsFunc(l.found, func(f finding) bool {
			return f.kind == i.Kind && f.subject == i.Subject
		})
		ended := i.Kind == work.ProgressIncident && !work.Judgeable(tx, tx.Tasks.Get(i.Subject))
		if ended || (!found && slices.Contains(l.checked, i.Kind)) {
			work.CloseIncident(tx, i)
		}
	}
}

func (l *look) repair(ctx context.Context, incident string, f finding, tries int) error {
	action, err := f.repair(ctx, tries)
	if err != nil || action == "" {
		return err
	}
	return l.Store.Do(ctx, func(tx *store.Tx) {
		i, _ := tx.Incidents.Find(incident)
		i.Action = action
		tx.Incidents.Save(i)
	})
}

// inStore is a repair that only touches the store.
func (l *look) inStore(action string, change func(*store.Tx)) func(context.Context, int) (string, error) {
	return func(ctx context.Context, _ int) (string, error) { return action, l.Store.Do(ctx, change) }
}
