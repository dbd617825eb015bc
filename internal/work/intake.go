package work

import (
	"cmp"
	"slices"
	"time"

	"superagent/internal/policy"
	"superagent/internal/store"
)

// A bot that policy lets in could still trade answers with the agent for ever.
const (
	maxBotRun      = 3
	maxBotRequests = 10
	botWindow      = 10 * time.Minute
)

// Judge says what the filter makes of e.
func (s Settings) Judge(tx *store.Tx, e Event) policy.Ruling {
	s = s.Current(tx)
	thread, _ := tx.Threads.At(e.Thread.Source, e.Thread.Place, e.Thread.Ref)
	return s.judgeIn(tx, thread, e)
}

// judgeIn takes the event's thread, which is empty if it is new.
func (s Settings) judgeIn(tx *store.Tx, thread store.Thread, e Event) policy.Ruling {
	if e.Refusal != "" {
		return policy.Ruling{Verdict: store.Ignore, Reason: "set aside: " + e.Refusal}
	}
	person := s.People.Identify(e.Author.Handle)
	if s.forWatchdog(e.Thread) {
		return s.judgeQuestion(e, person)
	}
	ruling := policy.Judge(tx.Policies.Current().Policy.V.Filters, policy.Facts{
		Source: e.Thread.Source, Place: e.Thread.Place, Forge: tx.Services.Of(e.Thread.Source).Medium == store.Forge,
		Sender: append([]string{person, e.Author.Handle}, e.Author.Aliases...),
		Bot:    e.Author.Bot, Outsider: e.Author.Outsider,
		Addressed: e.Addressed, Engaged: thread.Engaged,
	})
	if e.Author.Bot && ruling.Verdict != store.Ignore && botsLoop(tx, thread.ID, person) {
		return policy.Ruling{Verdict: store.Ignore, Reason: "bots have talked for too long with no person taking part"}
	}
	if ruling.Verdict == store.Candidate && RulesAreOff(tx) {
		ruling.Verdict, ruling.Reason = store.Ignore, "a candidate, but no rule is on"
	}
	if e.Offered && ruling.Verdict == store.Ignore && ruling.Context {
		ruling.Verdict, ruling.Reason = store.Candidate, "a candidate, by its kind"
	}
	if ruling.Verdict == store.Candidate && (account{UnaskedAccount, tx.Now.Day(), s.Unasked}).exhausted(tx) {
		ruling.Verdict, ruling.Reason = store.Ignore, "a candidate, but today's budget for unasked work is used up"
	}
	return ruling
}

func botsLoop(tx *store.Tx, thread, bot string) bool {
	run := 0
	for _, t := range tx.Triggers.Last(thread, maxBotRun) {
		if t.Bot {
			run++
		}
	}
	return run == maxBotRun || tx.Triggers.RequestsSince(bot, tx.Now.Add(-botWindow)) >= maxBotRequests
}

// Admit stores an event and puts it in the right mailboxes. A repeat changes
// nothing, and returns the trigger that the first delivery made.
func (s Settings) Admit(tx *store.Tx, e Event) store.Trigger {
	if e.Fact {
		return admitFact(tx, e)
	}
	s = s.Current(tx)
	if e.AudienceKnown {
		e.Thread.Audience = NoteAudience(tx, e.Thread, e.At)
	} else if e.AudienceOpen() {
		e.Thread = WithAudience(tx, e.Thread)
	}
	thread, found := tx.Threads.At(e.Thread.Source, e.Thread.Place, e.Thread.Ref)
	original, amending := store.Trigger{}, false
	if e.Amends != "" {
		original, amending = tx.Triggers.ByKey(e.Amends)
	}
	if e.Amends != "" && (!amending || original.Verdict == store.Fetched) {
		// The original is late or was never heard. This stands in for it.
		e.Key, amending = e.Amends, false
		if e.Kind == store.Edit {
			e.Kind = store.Message
		}
	}
	known, repeat := tx.Triggers.ByKey(e.Key)
	if repeat && e.Completes {
		complete(tx, tx.Triggers.Current(known), e)
	}
	if repeat && (known.Verdict != store.Fetched || e.Fetched) {
		return known
	}
	if amending && (original.Deleted || (e.Kind == store.Edit && !supersedes(e, versions(tx, original)))) {
		return original
	}

	ruling := s.judgeIn(tx, thread, e)
	if !found {
		thread = tx.Threads.Add(e.Thread)
	}
	t := store.Trigger{
		Key: e.Key, Thread: thread.ID, Event: e.Kind, Ref: e.Ref, At: e.At, Text: e.Text,
		Person: s.People.Identify(e.Author.Handle), Name: e.Author.Name, Bot: e.Author.Bot || e.Author.Program,
		Trusted: ruling.Trusted, Addressed: e.Addressed, Verdict: ruling.Verdict, Reason: ruling.Reason,
	}
	t.Zone = cmp.Or(s.People.Zone(t.Person), e.Author.Zone, s.Zone)
	if amending {
		// Only an edit that adds the mention is a new request.
		t.Amends, t.Addressed = original.ID, e.Addressed && !wasAddressed(tx, original)
	}
	switch {
	case e.Fetched:
		t.Verdict, t.Reason, ruling.Context = store.Fetched, "fetched as context for a reply", false
	case e.Kind == store.Deletion:
		t.Text, t.Addressed, t.Deleted = "", false, !amending
		if !amending || !withdraw(tx, original) {
			t.Verdict, t.Reason, ruling.Context = store.Ignore, "deleted before any agent read it", false
		}
	}

	if repeat {
		t.ID = known.ID
		tx.Triggers.Save(t)
		tx.Images.Drop(t.ID)
		tx.Files.Drop(t.ID)
	} else {
		t = tx.Triggers.Add(t)
	}
	addImages(tx, t, e.Images)
	addFiles(tx, t, e.Files)
	asPosted := !e.Edited && !e.Fetched
	if s.takenByRestore(tx, t, asPosted) {
		return t
	}
	if s.forWatchdog(thread) {
		inquire(tx, t)
		return t
	}
	if t.Verdict == store.Explicit {
		tx.Threads.Engage(thread.ID)
		if t.Addressed && t.Ref != "" {
			post(tx, store.Post{Key: "seen/" + t.ID, Thread: thread.ID, Kind: store.Reaction, Ref: t.Ref})
		}
	}
	if t.Verdict == store.Explicit && s.carryOn(tx, t) || asPosted && (s.link(tx, t) || s.takeTypedAnswer(tx, t)) {
		return t
	}
	if t.Verdict == store.Explicit || t.Verdict == store.Candidate || ruling.Context {
		route(tx, t)
	}
	return t
}

// complete gives a stored message the content of its files.
func complete(tx *store.Tx, t store.Trigger, e Event) {
	if t.Deleted || t.Withheld || t.Text == e.Text {
		return
	}
	t.Text = e.Text
	tx.Triggers.Save(t)
	addImages(tx, t, e.Images)
	addFiles(tx, t, e.Files)
}

func addImages(tx *store.Tx, t store.Trigger, images []store.Image) {
	for _, image := range images {
		image.Trigger = t.ID
		tx.Images.Add(image)
	}
}

func versions(tx *store.Tx, original store.Trigger) []store.Trigger {
	return append([]store.Trigger{original}, tx.Triggers.Amendments(original.ID)...)
}

// supersedes reports whether an edit is news. A slow poll or a retried webhook may bring a version that is past.
// Some services count whole seconds, and within one only the words tell.
func supersedes(edit Event, known []store.Trigger) bool {
	past := slices.ContainsFunc(known, func(t store.Trigger) bool {
		return t.At > edit.At || (t.At == edit.At && t.Text == edit.Text)
	})
	return !past && edit.Text != known[len(known)-1].Text
}

func wasAddressed(tx *store.Tx, original store.Trigger) bool {
	for _, t := range versions(tx, original) {
		if t.Addressed {
			return true
		}
	}
	return false
}

// withdraw erases a deleted message, takes it out of the mailboxes in which it is
// still unread, and reports whether some agent has read it.
func withdraw(tx *store.Tx, original store.Trigger) (read bool) {
	for _, t := range versions(tx, original) {
		t.Text, t.Deleted = "", true
		tx.Triggers.Save(t)
		tx.Images.Drop(t.ID)
		tx.Files.Drop(t.ID)
		for _, m := range tx.Mail.About(t.ID) {
			if m.Step == 0 {
				tx.Mail.Drop(m.ID)
				continue
			}
			read, m.Debt = true, store.Settled
			tx.Mail.Save(m)
		}
	}
	return read
}
