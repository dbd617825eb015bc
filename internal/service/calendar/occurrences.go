package calendar

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxOccurrences is the most that one window may hold.
const maxOccurrences = 20_000

// Span is the time from Start up to, and not including, End.
type Span struct{ Start, End time.Time }

// Overlaps reports whether two spans share time. One with no length overlaps the span that it is in.
func (s Span) Overlaps(other Span) bool {
	return s.Start.Equal(other.Start) || (s.Start.Before(other.End) && other.Start.Before(s.End))
}

// Occurrence is one time that an event takes place.
type Occurrence struct {
	Span
	Event *Event
}

// Between returns what takes place in a window, by start. With an error it still returns
// all that it could work out, and the error names the events that may be missing.
func (c *Calendar) Between(window Span) ([]Occurrence, error) {
	return c.expand(func(*Event) (Span, bool) { return window, true })
}

// expand finds each event's occurrences in the window that is wanted for it.
func (c *Calendar) expand(wanted func(*Event) (Span, bool)) ([]Occurrence, error) {
	changes, cancelled := map[string][]*Event{}, map[string]bool{}
	for _, e := range c.Events {
		switch {
		case e.UID == "":
		case !e.RecurrenceID.IsZero():
			changes[e.UID] = append(changes[e.UID], e)
		case e.Cancelled:
			cancelled[e.UID] = true
		}
	}
	var all []Occurrence
	problems, b := slices.Clone(c.Unreadable), fullBudget
	for _, e := range c.Events {
		window, ok := wanted(e)
		if !ok || e.Cancelled || cancelled[e.UID] || e.start.zone == nil {
			continue
		}
		found, err := e.between(window, changes[e.UID], &b)
		if err == nil && len(all)+len(found) > maxOccurrences {
			err = fmt.Errorf("the window holds over %d occurrences", maxOccurrences)
		}
		if err != nil {
			problems = append(problems, eventError(e.Summary, err))
			continue
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b Occurrence) int { return a.Start.Compare(b.Start) })
	return all, summarize(problems)
}

func (e *Event) between(window Span, changes []*Event, b *budget) (found []Occurrence, err error) {
	taken, takenDays := map[int64]bool{}, map[int64]bool{}
	if e.RecurrenceID.IsZero() {
		for _, change := range changes {
			switch id := change.replaces; {
			case id.date || e.AllDay:
				takenDays[dayOf(id.wall)] = true
			case id.floating:
				taken[moment{wall: id.wall, zone: e.start.zone}.instant().Unix()] = true
			default:
				taken[change.RecurrenceID.Unix()] = true
			}
		}
	}
	add := func(s Span) {
		at, date := s.Start.Unix(), dayOf(s.Start.In(e.start.zone(s.Start)))
		if s.Overlaps(window) && !taken[at] && !takenDays[date] && !e.skipped[at] && !e.skippedDays[date] &&
			len(found) <= maxOccurrences {
			taken[at] = true
			found = append(found, Occurrence{s, e})
		}
	}
	add(e.Span)
	for _, s := range e.extra {
		add(s)
	}
	for _, r := range e.rules {
		if err := r.each(window.End, b, func(m moment) { add(e.length.from(m)) }); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Blocks reports whether the event takes up the time of the person with this address.
func (e *Event) Blocks(addr string) bool {
	declined := func(p Person) bool { return p.Answer == Declined && strings.EqualFold(p.Addr, addr) }
	return !e.Cancelled && !e.Transparent && !slices.ContainsFunc(e.Attendees, declined)
}

// FreeBusy divides a window by the occurrences of one person, from any number of calendars.
func FreeBusy(window Span, occurrences []Occurrence, addr string) (free, busy []Span) {
	byStart := func(a, b Occurrence) int { return a.Start.Compare(b.Start) }
	reached := window.Start
	for _, o := range slices.SortedFunc(slices.Values(occurrences), byStart) {
		if !o.Event.Blocks(addr) || !o.End.After(o.Start) || !o.End.After(reached) || !o.Start.Before(window.End) {
			continue
		}
		if o.Start.After(reached) {
			free = append(free, Span{reached, o.Start})
			busy = append(busy, Span{Start: o.Start})
		} else if len(busy) == 0 {
			busy = append(busy, Span{Start: reached})
		}
		reached = o.End
		if reached.After(window.End) {
			reached = window.End
		}
		busy[len(busy)-1].End = reached
	}
	if reached.Before(window.End) {
		free = append(free, Span{reached, window.End})
	}
	return free, busy
}
