package view

import (
	"cmp"
	"slices"

	"superagent/internal/machine"
	"superagent/internal/store"
)

const (
	neighbours = 5
	related    = 10
)

func trigger(t store.Trigger, offset, size int) Line {
	l := Line{
		ID: t.ID, Kind: "trigger", Thread: t.Thread, Amends: t.Amends, From: t.Person, Name: t.Name,
		Untrusted: !t.Trusted, Addressed: t.Addressed, At: localStamp(t.At, t.Zone),
	}
	if t.Event != store.Message {
		l.Event = t.Event
	}
	switch {
	case t.Deleted:
		l.Status = "deleted"
	case t.Withheld:
		l.Status = "withheld"
		return l
	}
	return l.page(t.Text, offset, size)
}

// near is a trigger shown inside another object, which already tells its thread.
func near(t store.Trigger, size int) Line { return nested(trigger(t, 0, size)) }

func nested(l Line) Line {
	l.Thread, l.At, l.Addressed = "", "", false
	return l
}

// surround inlines what l's trigger refers to, except neighbours that the reader knows.
// With no known, it only lists them.
func surround(tx *store.Tx, l Line, t store.Trigger, known func(id string) bool) Line {
	thread := tx.Threads.Get(t.Thread)
	l.Where = where(thread)
	around := append(tx.Triggers.Before(t, neighbours), tx.Triggers.After(t, neighbours)...)
	parent, _ := tx.Triggers.First(t.Thread)
	if parent.ID == t.ID && thread.Medium == store.Chat {
		around = append(above(tx, thread, parent), around...)
	}
	// A reader who is called into a thread needs what was said there: often a log, whose end matters most.
	newcomer := known != nil && !known(parent.ID) && !slices.ContainsFunc(around, func(other store.Trigger) bool {
		return other.Thread == t.Thread && other.Seq < t.Seq && known(other.ID)
	})
	show := func(other store.Trigger) Line {
		if newcomer && other.Thread == t.Thread {
			return nested(request(other, pageSize))
		}
		return near(other, nearSize)
	}
	if parent.ID != t.ID {
		if t.Amends != parent.ID { // an edit is shown beside what it changes
			parent = tx.Triggers.Current(parent)
		}
		l.Parent = new(show(parent))
	}
	for _, other := range around {
		if other.ID != parent.ID && other.ID != parent.Amends && (known == nil || !known(other.ID)) {
			l.Nearby = append(l.Nearby, show(other))
		}
	}
	l.Tasks = tasksIn(tx, t.Thread)
	return l
}

// above returns the messages of a channel just above the one that began a thread.
// Messages are stored nearly in order, and their own times settle it.
func above(tx *store.Tx, thread store.Thread, first store.Trigger) (triggers []store.Trigger) {
	order := func(a, b store.Trigger) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Ref, b.Ref)) }
	for _, t := range tx.Triggers.FirstsAround(thread, 2*neighbours) {
		if !t.Deleted && order(t, first) < 0 {
			triggers = append(triggers, t)
		}
	}
	slices.SortFunc(triggers, order)
	return triggers[max(0, len(triggers)-neighbours):]
}

func where(t store.Thread) string {
	place := t.Source
	if t.Place != "" {
		place += ":" + t.Place
	}
	if t.Medium == store.Forge {
		place += "#" + t.Ref
	}
	if store.HasGuests(t.Audience) {
		place += " (shared with outsiders)"
	} else if t.Audience != store.Team {
		place += " (private)"
	}
	return place
}

func said(posts []store.Post) (lines []Line) {
	for _, p := range posts {
		lines = append(lines, Line{ID: p.ID, Kind: string(p.Kind), At: stamp(p.At)}.page(p.Text, 0, nearSize))
	}
	return lines
}

func task(t store.Task, offset, size int) Line {
	return Line{
		ID: t.ID, Kind: "task", Thread: t.Thread(), Task: t.ID, Title: t.Title, Status: statusOf(t),
		Machine: t.Machine, From: t.Requester(), At: stamp(t.At),
	}.page(t.Brief, offset, size)
}

// withPull adds to a task's line the address of its pull request.
func withPull(tx *store.Tx, task Line) Line {
	pull, _ := tx.Pulls.Of(task.ID)
	task.Pull = pull.URL
	return task
}

// TaskStub names a task and says how it stands.
func TaskStub(t store.Task) Line {
	return Line{ID: t.ID, Kind: "task", Thread: t.Thread(), Status: statusOf(t), Text: t.Title}
}

func statusOf(t store.Task) string {
	switch {
	case t.Status == store.Active && t.PausedBy != "":
		return "paused"
	case t.Status == store.Active && t.Speculative:
		return "speculative"
	}
	return string(t.Status)
}

// tasksIn leaves out a private task that only listens to the thread.
func tasksIn(tx *store.Tx, thread string) []Line {
	scope := ScopeOf(tx, thread)
	return taskStubs(slices.DeleteFunc(tx.Tasks.In(thread), func(t store.Task) bool { return !scope.SeesTask(tx, t) }))
}

func taskStubs(tasks []store.Task) (lines []Line) {
	for _, t := range tasks[max(0, len(tasks)-related):] {
		lines = append(lines, TaskStub(t))
	}
	return lines
}

func report(r store.Report, offset, size int) Line {
	l := Line{ID: r.ID, Kind: "report", Task: r.Task, Status: string(r.Status)}
	if offset == 0 {
		return l.sentences(r.Text, size)
	}
	return l.page(r.Text, offset, size)
}

// Job shows how a call to a machine stands, with the ends of its output.
func Job(c store.Call) Line {
	l := job(c)
	l.Guide = c.Guide
	if c.Tool == machine.FetchTool {
		return l.fetched(c)
	}
	if !isLog(c) {
		return l.result(c)
	}
	if c.State != store.Finished {
		l.Note = "Its result will arrive as a message. Do not run it again, and do not poll."
	}
	return l.ends(c.Output, jobHead, jobTail)
}

func job(c store.Call) Line {
	l := Line{ID: c.ID, Kind: "job", Task: c.Agent, Machine: c.Machine, Status: c.Outcome}
	l.Untrusted = c.Output != "" && fromOutside(c)
	switch c.State {
	case store.Running:
		l.Status = "started"
	case store.Asking:
		l.Status = "pending: waiting for the machine's owner to approve"
	case store.Queued, store.Starting:
		l.Status = "pending"
	}
	return l
}

func called(c store.Call, size int) string { return Clip(c.Tool+" "+c.Args, size) }

func jobStubs(calls []store.Call) (lines []Line) {
	for _, c := range calls {
		l := job(c)
		l.Task, l.Text = "", called(c, 2*stubSize)
		lines = append(lines, l)
	}
	return lines
}
