package letters

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"superagent/internal/service/calendar"
	"superagent/internal/service/email"
	"superagent/internal/store"
	"superagent/internal/view"
	"superagent/internal/work"
)

// Limits on an invitation, which anyone can send.
const (
	maxInvitation  = 256 << 10
	maxOccurrences = 400
)

// Invite is the calendar part of a mail.
type Invite struct {
	// Text says what it holds, or why it cannot be read.
	Text string
	// Person is set if it invites one of the instance's own people, or cancels that.
	Person, Attendee string
	Event            *calendar.Event
	Meetings         []store.Meeting
	Raw              []byte
}

// ReadInvite reads a mail's first calendar. That can be slow, so it takes no transaction.
func (s Settings) ReadInvite(m *email.Message, now store.Time) Invite {
	if len(m.Calendars) == 0 {
		return Invite{}
	}
	in := Invite{Raw: m.Calendars[0]}
	c, err := s.parseInvite(in.Raw, "")
	if err != nil {
		return Invite{Text: "Calendar: " + view.Clip(err.Error(), 3*view.MaxTitle)}
	}
	if c.Method == "REQUEST" || c.Method == "CANCEL" {
		in.Person, in.Attendee = s.invited(mainEvent(c), m)
	}
	if c, err = s.parseInvite(in.Raw, in.Person); err != nil {
		return Invite{Text: "Calendar: " + view.Clip(err.Error(), 3*view.MaxTitle)}
	}
	in.Event = mainEvent(c)
	in.Text = fmt.Sprintf("Calendar %s from %s: %s", strings.ToLower(cmp.Or(c.Method, "event")),
		view.Clip(in.Event.Organizer.Addr, view.MaxTitle), view.Title(in.Event.Summary))
	if !in.Event.Start.IsZero() {
		in.Text += ", " + s.when(in.Person, store.At(in.Event.Start), store.At(in.Event.End))
	}
	if in.Event.Recurring {
		in.Text += ", and it repeats"
	}
	if in.Meetings, err = Expand(c, in.Person, in.Attendee, 0, now); err != nil {
		in.Text += ". Its times are incomplete: " + view.Clip(err.Error(), 3*view.MaxTitle)
	}
	in.Meetings = in.Meetings[:min(len(in.Meetings), maxOccurrences)]
	for i := range in.Meetings {
		in.Meetings[i].Hold = store.Invited
	}
	return in
}

func (s Settings) parseInvite(raw []byte, person string) (*calendar.Calendar, error) {
	if len(raw) > maxInvitation {
		return nil, fmt.Errorf("it is over the limit of %d KB", maxInvitation>>10)
	}
	c, err := calendar.Parse(raw, s.clock(person))
	if err == nil && len(c.Events) == 0 {
		err = cmp.Or(append(c.Unreadable, errors.New("it holds no event"))...)
	}
	return c, err
}

// mainEvent is the series, or else the one occurrence that is meant.
func mainEvent(c *calendar.Calendar) *calendar.Event {
	return c.Events[max(0, slices.IndexFunc(c.Events, func(e *calendar.Event) bool { return e.RecurrenceID.IsZero() }))]
}

// invited picks one attendee: whoever passed the mail on, or else the first whom it was sent to.
func (s Settings) invited(e *calendar.Event, m *email.Message) (person, address string) {
	for _, candidate := range slices.Concat([]email.Address{m.From}, m.To, m.Cc) {
		attends := slices.ContainsFunc(e.Attendees, func(p calendar.Person) bool { return p.Addr == candidate.Addr })
		if person, own := s.personAt(candidate.Addr); own && attends &&
			candidate.Addr != e.Organizer.Addr && e.UID != "" {
			return person, candidate.Addr
		}
	}
	return "", ""
}

// keepInvitation files an invitation, a change or a cancellation, and has the Router draft an answer.
func (s Settings) keepInvitation(tx *store.Tx, a Arrival, t store.Trigger) {
	in, sender := a.Invite, tx.Threads.Get(t.Thread).Place
	if sender == in.Attendee {
		sender = in.Event.Organizer.Addr
	}
	// The sender is part of the name, so that nobody can change someone else's invitation.
	series := fmt.Sprintf("%s%.16x", invitationOrigin,
		sha256.Sum256(fmt.Appendf(nil, "%q", []string{in.Person, sender, in.Event.UID})))
	origin := series
	if at := in.Event.RecurrenceID; !at.IsZero() {
		origin = fmt.Sprint(series, "/", at.Unix())
	}
	earlier, _ := tx.Invitations.Find(origin)
	if in.Event.Sequence < earlier.Sequence {
		return
	}
	withdrawDraft(tx, earlier.Draft)
	if origin != series {
		tx.Meetings.Drop(series, store.At(in.Event.RecurrenceID))
	} else if in.Event.Cancelled {
		for _, changed := range tx.Meetings.Origins(series + "/") {
			tx.Meetings.Put(changed, nil)
		}
	}
	tx.Meetings.Put(origin, in.Meetings)
	tx.Invitations.Put(store.Invitation{
		ID: origin, Trigger: t.ID, Person: in.Person,
		Attendee: in.Attendee, Sequence: in.Event.Sequence, Calendar: string(in.Raw),
	})
	if m, found := tx.Mail.ToRouter(t.ID); found && m.Kind == store.TriggerMail && len(in.Meetings) > 0 {
		m.Note = fmt.Sprintf(
			"This invites %s. %s Draft their answer with rsvp, which needs no rule: it goes out only if they agree.",
			in.Person, s.clashes(tx, in.Person, in.Meetings, false))
		tx.Mail.Save(m)
	}
}

// RSVP drafts the invited person's answer to an invitation, in place of any earlier draft.
func (s Settings) RSVP(tx *store.Tx, router, trigger string, answer calendar.Answer, text string) error {
	in, found := tx.Invitations.Find(trigger)
	scope := view.ScopeOfAgent(tx, router)
	if !found || (!scope.Includes(store.PersonAudience(in.Person)) &&
		!slices.Contains(work.ThreadsServed(tx, router), tx.Triggers.Get(in.Trigger).Thread)) {
		return fmt.Errorf("%q is not an invitation that you may answer here, or a newer one has replaced it",
			view.Clip(trigger, view.MaxTitle))
	}
	if strings.TrimSpace(text) == "" {
		return errors.New("the text is empty")
	}
	c, err := s.parseInvite([]byte(in.Calendar), in.Person)
	if err != nil {
		return err
	}
	event := mainEvent(c)
	itip, err := event.Reply(in.Attendee, answer, "", tx.Now.UTC())
	if err := cmp.Or(err, email.CheckAddress(event.Organizer.Addr)); err != nil {
		return err
	}
	thread := tx.Threads.Get(tx.Triggers.Get(in.Trigger).Thread)
	audience := store.PersonAudience(in.Person)
	if Recipient(thread) != event.Organizer.Addr || thread.Audience != audience {
		thread = tx.Threads.Ensure(store.Thread{
			Source: store.Email, Place: event.Organizer.Addr, Ref: in.ID, Audience: audience,
		})
	}
	key := fmt.Sprintf("rsvp/%s/%d/%x", in.Trigger, tx.Agents.Get(router).Turn,
		sha256.Sum256(fmt.Append(nil, answer, text)))
	p, added := tx.Posts.Add(store.Post{Key: key, Thread: thread.ID, Kind: store.Reply, State: store.Draft, Text: text})
	if !added {
		return nil
	}
	withdrawDraft(tx, in.Draft)
	in.Draft = p.ID
	tx.Invitations.Put(in)
	asked, _ := tx.Letters.Find(in.Trigger)
	l := store.Letter{
		ID: p.ID, Thread: thread.ID, Subject: asked.Subject, References: asked.References,
		Invitation: in.Trigger, Answer: string(answer), Calendar: string(itip),
	}
	tx.Letters.Add(l)
	reason := fmt.Sprintf("%s invites %s to %s, %s. %s I have drafted an answer.",
		view.Quote(event.Organizer.Addr), in.Person, view.Quote(event.Summary),
		s.when(in.Person, store.At(event.Start), store.At(event.End)),
		s.clashes(tx, in.Person, tx.Meetings.From(in.ID), s.Reachable(tx, in.Person) == in.Person))
	if strings.HasPrefix(tx.Triggers.Get(in.Trigger).Person, unverified+":") {
		reason += " I could not verify who sent the invitation."
	}
	s.draft(tx, p, l, reason)
	tx.Actions.Add(store.Action{Trigger: in.Trigger, Tool: "rsvp", Object: p.ID, Text: strings.ToLower(string(answer))})
	return nil
}

// RecordAnswer has a letter that has gone out count in the calendar, if it answers an invitation.
func RecordAnswer(tx *store.Tx, l store.Letter) {
	in, found := tx.Invitations.Find(l.Invitation)
	if !found {
		return
	}
	meetings := tx.Meetings.From(in.ID)
	for i := range meetings {
		meetings[i].Hold = store.Busy
		if l.Answer == string(calendar.Declined) {
			meetings[i].Hold = store.Refused
		}
	}
	tx.Meetings.Put(in.ID, meetings)
}
