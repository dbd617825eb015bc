package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

const (
	propBusyStatus = "X-MICROSOFT-CDO-BUSYSTATUS"
	day            = 24 * time.Hour
)

// Event is a single event, a series, or one changed occurrence of a series.
type Event struct {
	UID string
	// RecurrenceID is the start of the occurrence that this replaces, or zero.
	RecurrenceID time.Time
	Sequence     int

	Summary, Description, Location string
	// Span is that of the first occurrence. It may be zero in a reply or a cancellation.
	Span
	AllDay, Recurring bool
	// Transparent events leave their time free. Of Private ones, others should learn only the time.
	Cancelled, Transparent, Private bool

	Organizer Person
	Attendees []Person

	start, replaces moment
	length          length
	rules           []rule
	extra           []Span
	// skipped holds the excluded starts, and skippedDays the excluded days on the event's own clock.
	skipped, skippedDays map[int64]bool
	alarms               []alarm
}

// Person is an organizer or an attendee. Addr is in lower case.
type Person struct {
	Name, Addr string
	Answer     Answer
}

// Answer is an attendee's PARTSTAT.
type Answer string

// The answers to an invitation.
const (
	Accepted  Answer = "ACCEPTED"
	Declined  Answer = "DECLINED"
	Tentative Answer = "TENTATIVE"
)

// length has days apart, as those vary where the clocks change.
type length struct{ days, exact time.Duration }

func (l length) from(start moment) Span {
	at := start.instant()
	if l.days == 0 {
		return Span{at, at.Add(l.exact).In(start.zone(at.Add(l.exact)))}
	}
	start.wall = start.wall.Add(l.days)
	return Span{at, start.instant().Add(l.exact)}
}

func readEvent(c *ical.Component, z *zones, method string) (*Event, error) {
	is := func(name, value string) bool { return strings.EqualFold(text(c, name), value) }
	e := &Event{
		UID: text(c, ical.PropUID), Summary: text(c, ical.PropSummary),
		Description: text(c, ical.PropDescription), Location: text(c, ical.PropLocation),
		Cancelled:   method == "CANCEL" || is(ical.PropStatus, "CANCELLED"),
		Transparent: is(ical.PropTransparency, "TRANSPARENT") || is(propBusyStatus, "FREE"),
		Private:     !is(ical.PropClass, "") && !is(ical.PropClass, "PUBLIC"),
	}
	e.Sequence, _ = strconv.Atoi(text(c, ical.PropSequence))
	if organizer := c.Props.Get(ical.PropOrganizer); organizer != nil {
		e.Organizer = readPerson(*organizer)
	}
	for _, attendee := range c.Props.Values(ical.PropAttendee) {
		e.Attendees = append(e.Attendees, readPerson(attendee))
	}

	var err error
	id := c.Props.Get(ical.PropRecurrenceID)
	if id != nil {
		if id.Params.Get(ical.ParamRange) != "" {
			return nil, errors.New("a change to this and all later occurrences (RANGE) is not supported")
		}
		if e.replaces, err = z.read(id, id.Value, z.home); err != nil {
			return nil, err
		}
		e.RecurrenceID = e.replaces.instant()
	}
	start := cmp.Or(c.Props.Get(ical.PropDateTimeStart), id)
	if start == nil {
		if e.Cancelled || method == "REPLY" {
			return e, nil
		}
		return nil, errors.New("it has no DTSTART")
	}
	if e.start, err = z.read(start, start.Value, z.home); err != nil {
		return nil, err
	}
	if e.length, err = readLength(c, z, e.start); err != nil {
		return nil, err
	}
	e.Span, e.AllDay = e.length.from(e.start), e.start.date
	if e.End.Before(e.Start) {
		return nil, errors.New("it ends before it starts")
	}
	e.alarms = readAlarms(c, z)
	if id != nil {
		return e, nil
	}
	return e, e.readRecurrence(c, z)
}

func readPerson(p ical.Prop) Person {
	return Person{
		Name:   clean(p.Params.Get(ical.ParamCommonName)),
		Addr:   strings.TrimPrefix(strings.ToLower(clean(p.Value)), "mailto:"),
		Answer: Answer(strings.ToUpper(clean(p.Params.Get(ical.ParamParticipationStatus)))),
	}
}

func readLength(c *ical.Component, z *zones, start moment) (l length, err error) {
	if p := c.Props.Get(ical.PropDateTimeEnd); p != nil {
		end, err := z.read(p, p.Value, start.zone)
		if err != nil {
			return l, err
		}
		if start.date {
			l.days = end.wall.Sub(start.wall)
		} else {
			l.exact = end.instant().Sub(start.instant())
		}
	} else if value := text(c, ical.PropDuration); value != "" {
		l, err = parseLength(value)
	}
	if start.date && l == (length{}) {
		l.days = day
	}
	return l, err
}

func parseLength(value string) (length, error) {
	parse := func(s string) (time.Duration, error) {
		return (&ical.Prop{Name: ical.PropDuration, Value: s}).Duration()
	}
	datePart, _, _ := strings.Cut(strings.ToUpper(value), "T")
	days, _ := parse(datePart)
	whole, err := parse(value)
	if err != nil {
		return length{}, fmt.Errorf("%.40q is not a duration", value)
	}
	return length{days, whole - days}, nil
}

func (e *Event) readRecurrence(c *ical.Component, z *zones) error {
	if c.Props.Get("EXRULE") != nil {
		return errors.New("EXRULE is not supported")
	}
	for _, p := range c.Props.Values(ical.PropRecurrenceRule) {
		r, err := parseRule(p.Value, e.start)
		if err != nil {
			return err
		}
		e.rules = append(e.rules, r)
	}
	for p, value := range listed(c, ical.PropRecurrenceDates) {
		span, err := e.readPeriod(p, value, z)
		if err != nil {
			return err
		}
		e.extra = append(e.extra, span)
	}
	e.Recurring = len(e.rules)+len(e.extra) > 0
	e.skipped, e.skippedDays = map[int64]bool{}, map[int64]bool{}
	severalADay := slices.ContainsFunc(e.rules, rule.severalADay)
	for p, value := range listed(c, ical.PropExceptionDates) {
		m, err := z.read(p, value, e.start.zone)
		if err != nil {
			return err
		}
		// Some programs leave out an exception's zone, and then only its day can be relied on.
		if m.date || e.AllDay || (m.floating && !severalADay) {
			e.skippedDays[dayOf(m.wall)] = true
		} else {
			e.skipped[m.instant().Unix()] = true
		}
	}
	return nil
}

func (e *Event) readPeriod(p *ical.Prop, value string, z *zones) (Span, error) {
	first, last, period := strings.Cut(value, "/")
	start, err := z.read(p, first, e.start.zone)
	if err != nil {
		return Span{}, err
	}
	if start.date && !e.AllDay {
		start.wall = start.wall.Add(e.start.wall.Sub(e.start.wall.Truncate(day)))
	}
	if !period {
		return e.length.from(start), nil
	}
	if l, err := parseLength(last); err == nil {
		return l.from(start), nil
	}
	end, err := z.read(p, last, e.start.zone)
	if err != nil {
		return Span{}, err
	}
	return Span{start.instant(), end.instant()}, nil
}

// listed yields each value of a property that may repeat and may hold a list.
func listed(c *ical.Component, name string) iter.Seq2[*ical.Prop, string] {
	return func(yield func(*ical.Prop, string) bool) {
		for _, p := range c.Props.Values(name) {
			for value := range strings.SplitSeq(p.Value, ",") {
				if value != "" && !yield(&p, value) {
					return
				}
			}
		}
	}
}

// dayOf numbers the date that t's own clock shows.
func dayOf(t time.Time) int64 { return int64(t.Year())*1000 + int64(t.YearDay()) }
