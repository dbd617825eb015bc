package desk

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"superagent/internal/api"
	"superagent/internal/machine"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// How much is shown. The object itself has the rest.
const (
	maxEntries = 100
	listedText = 4000
	entryText  = 8000
	jobTail    = 4000
	diffText   = 100_000
)

// Task shows one task, with all that has happened to it.
func (d *Desk) Task(id string) (api.TaskDetail, error) {
	t, found := d.tx.TaskFor(d.viewer, id)
	if !found {
		return api.TaskDetail{}, notFound("task", id)
	}
	principal := d.tx.Principal(t)
	detail := api.TaskDetail{
		Need: d.needOf(t), Brief: view.Clip(t.Brief, entryText), People: t.People,
		Folder: work.FolderOf(d.tx, principal), Repo: cmp.Or(principal.Git.V.Repo, principal.Pushed.V.Repo),
		Control: work.HasSay(d.tx, t, d.viewer.Person), Subagents: convert(d.tx.Subagents(id), d.taskOf),
	}
	if d.hasWorktree(principal) {
		detail.Branch = principal.Git.V.Branch
	}
	if ui := d.temporalURL(); ui != "" {
		detail.History = ui + "/" + url.PathEscape(id)
	}
	if diff, found := d.tx.LastSuccess(id, machine.DiffTool); found {
		detail.Diff = new(clipped(api.Entry{ID: diff.ID, Kind: api.JobEntry, At: diff.At.UTC()}, diff.Output, diffText))
	}
	detail.Approvals = d.approvalsOf(detail.Task)
	detail.Timeline, detail.Earlier = latest(d.timeline(t))
	return detail, nil
}

// hasWorktree tells whether a task's branch exists: it is named at the start, before any repository is.
func (d *Desk) hasWorktree(t store.Task) bool {
	on, _ := d.tx.FindMachine(t.Machine)
	return t.Pushed.V.Branch != "" || (strings.Contains(t.Folder, t.ID) && (t.Git.V.Repo != "" || len(on.Profile.V.Repos) > 0))
}

func (d *Desk) timeline(t store.Task) []api.Entry {
	entries := convert(reversed(d.tx.TriggersGiven(d.viewer, t.ID, maxEntries+1)), d.messageEntry)
	entries = append(entries, convert(reversed(d.tx.LastJobs(t.ID, maxEntries+1)), jobEntry)...)
	for _, a := range d.tx.ApprovalsOf(t.ID) {
		entries = append(entries, api.Entry{
			ID: a.ID, Kind: api.ApprovalEntry, At: a.At.UTC(), From: a.Owner, Name: d.name(a.Owner), Status: string(a.State), Text: a.Reason,
		})
	}
	reports := d.tx.Reports(t.ID, maxEntries+1)
	for _, r := range reversed(reports) {
		entry := api.Entry{ID: r.ID, Kind: api.ReportEntry, At: r.At.UTC(), Status: string(r.Status), Failed: r.Status == store.Failed}
		entries = append(entries, clipped(entry, r.Text, entryText))
	}
	for _, thread := range d.tx.ThreadsOf(t.ID) {
		if _, sees := d.tx.ThreadFor(d.viewer, thread.ID); !sees {
			continue
		}
		for _, p := range d.tx.LastPosts(thread.ID, maxEntries+1) {
			if p.At < t.At {
				continue
			}
			entries = append(entries, d.postEntry(thread, p))
			// Of a thread that has gone on to other things, only the word on this task's end belongs here.
			if t.Status != store.Active && len(reports) > 0 && p.At >= reports[0].At {
				break
			}
		}
	}
	return entries
}

func reversed[Row any](rows []Row) []Row {
	rows = slices.Clone(rows)
	slices.Reverse(rows)
	return rows
}

// latest puts entries in order, and says whether it had to leave earlier ones out.
func latest(entries []api.Entry) ([]api.Entry, bool) {
	slices.SortStableFunc(entries, func(a, b api.Entry) int { return a.At.Compare(b.At) })
	return entries[max(0, len(entries)-maxEntries):], len(entries) > maxEntries
}

func clipped(e api.Entry, text string, size int) api.Entry {
	e.Text = view.Clip(text, size)
	e.Clipped = e.Text != text
	return e
}

func (d *Desk) messageEntry(t store.Trigger) api.Entry {
	e := api.Entry{
		ID: t.ID, Kind: api.MessageEntry, At: t.At.UTC(), From: t.Person, Name: d.nameIn(t), Thread: t.Thread, Where: d.where(d.thread(t.Thread)),
	}
	switch {
	case t.Deleted:
		e.Status = "deleted"
	case t.Event != store.Message:
		e.Status = t.Event
	case !t.Trusted:
		e.Status = "untrusted"
	}
	return clipped(e, t.Text, entryText)
}

// nameIn leaves an outsider as a handle, so that they cannot pass for a colleague.
func (d *Desk) nameIn(t store.Trigger) string {
	if !t.Trusted || !strings.Contains(t.Person, ":") {
		return ""
	}
	if t.Name != "" {
		return t.Name
	}
	return d.name(t.Person)
}

func (d *Desk) postEntry(thread store.Thread, p store.Post) api.Entry {
	e := api.Entry{ID: p.ID, Kind: api.PostEntry, At: p.At.UTC(), Thread: thread.ID, Where: d.where(thread), Failed: p.State == store.SetAside}
	if p.State != store.Sent {
		e.Status = string(p.State)
	}
	for _, a := range p.Attachments {
		e.Attachments = append(e.Attachments, api.Attachment{Name: a.Name, Text: view.Clip(a.Text, entryText)})
	}
	return clipped(e, p.Text, entryText)
}

func jobEntry(c store.Call) api.Entry {
	var args struct{ Command, Pattern, Path, Repo, Title string }
	_ = json.Unmarshal([]byte(c.Args), &args) // another tool's arguments may have other types
	e := api.Entry{
		ID: c.ID, Kind: api.JobEntry, At: c.At.UTC(), From: c.Tool, Where: c.Machine, Status: cmp.Or(c.Outcome, string(c.State)), Failed: c.Failed,
		Verbatim: view.Clip(cmp.Or(args.Command, args.Pattern, args.Path, args.Repo, args.Title), listedText), Text: c.Output,
	}
	if len(c.Output) > jobTail {
		e.Text, e.Clipped = strings.ToValidUTF8(c.Output[len(c.Output)-jobTail:], ""), true
	}
	return e
}
