package watchdog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

const (
	// longWait is how many looks a request may wait on a Router that is at work.
	longWait = 5
	// maxListed is the most posts or reminders that a look deals with.
	maxListed = 200
)

// checkStore finds what the store alone can tell.
func (l *look) checkStore(tx *store.Tx) {
	l.checked = append(l.checked, kindProcess, kindHeld)
	l.checkProcesses(tx)
	if held, found := tx.Held.Oldest(); found {
		l.find(finding{
			kind: kindHeld, subject: held.Source, state: held.ID, patience: 2,
			text: fmt.Sprintf("Events from %s wait unread: it does not answer questions about them, "+
				"or they cannot be stored, which the server's log would show.", held.Source),
		})
	}
	if !slices.Contains(l.down, "intake") {
		l.checkServices(tx)
	}
	if !slices.Contains(l.down, "agents") { // or all of this is that one fault
		l.checked = append(l.checked, kindPosts, kindReminder, kindUnanswered)
		l.checkPosts(tx)
		l.checkReminders(tx)
		for _, router := range tx.Agents.BusyRouters() {
			l.checkRequests(tx, router)
		}
	}
}

func (l *look) checkServices(tx *store.Tx) {
	for _, s := range append([]store.Service{{Source: store.Email}}, tx.Services.All()...) {
		l.checked = append(l.checked, s.Source)
		if trouble := tx.Marks.Get(store.TroubleMark(s.Source)); trouble != "" {
			l.find(finding{kind: s.Source, subject: s.Source, patience: 1, text: trouble})
		}
	}
}

// checkProcesses goes by the store, as Temporal lists a dead worker for five minutes more.
func (l *look) checkProcesses(tx *store.Tx) {
	for _, role := range vitalRoles {
		if lapsed(tx, role) {
			l.down = append(l.down, role)
		}
	}
	if len(l.down) > 0 {
		l.find(finding{
			kind: kindProcess, subject: "server", patience: 1,
			text: "The server is down: no process plays " + strings.Join(l.down,
				", ") + ". Work that it has taken in is kept.",
		})
	}
}

// checkPosts makes one finding for each service whose oldest post does not leave.
func (l *look) checkPosts(tx *store.Tx) {
	waiting := map[string][]store.Post{}
	for _, p := range tx.Posts.Waiting(maxListed) {
		if thread := tx.Threads.Get(p.Thread); !work.SettingsOf(l.Settings).InWatchdogChannel(thread) {
			waiting[thread.Source] = append(waiting[thread.Source], p)
		}
	}
	for source, posts := range waiting {
		oldest := posts[0]
		l.find(finding{
			kind: kindPosts, subject: source, state: oldest.ID, patience: 2,
			text: fmt.Sprintf("Posts to %s are not leaving. The oldest is %s in %s%s.",
				source, oldest.ID, oldest.Thread, because(tx, oldest)),
			repair: l.inStore("Signalled their Outboxes again.", func(tx *store.Tx) {
				for _, p := range posts {
					tx.Wake(p.Thread, p.ID, "the Watchdog found it waiting")
				}
			}),
		})
	}
}

// because leaves out what a mail server said, which names the recipients of private mail.
func because(tx *store.Tx, p store.Post) string {
	if p.Error == "" || tx.Threads.Get(p.Thread).Source == store.Email {
		return ""
	}
	return " (" + view.Clip(p.Error, 200) + ")"
}

// noteRefused records the posts that will never leave.
// There is nothing to wait for, so those incidents are born closed.
func (l *look) noteRefused(tx *store.Tx) {
	for _, p := range l.refused(tx) {
		tx.Incidents.Add(store.Incident{
			Kind: kindRefused, Subject: p.ID, ClosedAt: tx.Now,
			Text: fmt.Sprintf("%s in %s was refused for good%s, and is set aside.", p.ID, p.Thread, because(tx, p)),
		})
	}
}

func (l *look) refused(tx *store.Tx) []store.Post {
	return tx.Posts.Refused(tx.Now.Add(-24*time.Hour), l.channel(), maxListed)
}

func (l *look) checkReminders(tx *store.Tx) {
	for _, id := range tx.Schedules.Overdue(tx.Now.Add(-l.interval()), maxListed) {
		l.find(finding{
			kind: kindReminder, subject: id, patience: 1, text: "The reminder " + id + " has not fired.",
			repair: l.inStore("Signalled it again.", func(tx *store.Tx) {
				tx.Wake(id, "", "the Watchdog found it overdue")
			}),
		})
	}
}

// checkRequests finds a reply that the Router has long owed, unless the reason is known.
func (l *look) checkRequests(tx *store.Tx, router string) {
	owed := slices.DeleteFunc(tx.Mail.OpenOf(router), func(m store.Mail) bool { return m.Debt == store.Settled })
	if len(owed) == 0 || len(l.down) > 0 || work.Halted(tx, router) || tx.Agents.Get(router).Parked() {
		return
	}
	oldest := slices.MinFunc(owed, func(a, b store.Mail) int { return int(a.Seq - b.Seq) })
	explained := slices.ContainsFunc(l.open, func(i store.Incident) bool {
		return i.Kind == kindQueue || (i.Kind == kindWorkflow && i.Subject == router)
	})
	if explained {
		return
	}
	f := finding{
		kind: kindUnanswered, subject: router, state: oldest.ID, patience: longWait,
		text: fmt.Sprintf("%s in %s has had no answer. The Router is still waiting for its model.",
			oldest.Object, oldest.Thread),
	}
	if idle(tx, router) {
		f.text = fmt.Sprintf("%s in %s has had no answer, and the Router is idle.", oldest.Object, oldest.Thread)
		f.patience = 1
		f.repair = l.inStore("Reminded it.", func(tx *store.Tx) {
			if idle(tx, router) {
				work.RemindRouter(tx, router)
			}
		})
	}
	l.find(f)
}

func idle(tx *store.Tx, router string) bool {
	agenda := work.Agenda(tx, router, anyQueue)
	return agenda.StepOn == "" && agenda.WakeIn == 0
}
