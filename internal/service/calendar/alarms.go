package calendar

import (
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"
)

const maxAlarms = 20

// alarm rings at a fixed time, or at an offset from each occurrence.
type alarm struct {
	at      time.Time
	offset  time.Duration
	fromEnd bool
}

// Reminder is an alarm that rings for an occurrence.
type Reminder struct {
	At time.Time
	Occurrence
}

// readAlarms passes over an alarm that it cannot read, which is no reason to lose the event.
func readAlarms(event *ical.Component, z *zones) (alarms []alarm) {
	for _, c := range event.Children {
		trigger := c.Props.Get(ical.PropTrigger)
		if c.Name != ical.CompAlarm || trigger == nil || strings.EqualFold(text(c, ical.PropAction), "NONE") ||
			len(alarms) == maxAlarms {
			continue
		}
		if l, err := parseLength(trigger.Value); err == nil {
			alarms = append(alarms, alarm{
				offset: l.days + l.exact, fromEnd: strings.EqualFold(trigger.Params.Get(ical.ParamRelated), "END"),
			})
		} else if m, err := z.read(trigger, trigger.Value, z.home); err == nil {
			alarms = append(alarms, alarm{at: m.instant()})
		}
	}
	return alarms
}

// rings says when the alarm rings for o. One at a fixed time belongs to the first occurrence.
func (a alarm) rings(o Occurrence) (time.Time, bool) {
	switch {
	case !a.at.IsZero():
		return a.at, o.Start.Equal(o.Event.Start)
	case a.fromEnd:
		return o.End.Add(a.offset), true
	}
	return o.Start.Add(a.offset), true
}

// Reminders returns the alarms that ring in a window, in order. Those of one
// occurrence that ring together count as one. Errors are as for Between.
func (c *Calendar) Reminders(window Span) ([]Reminder, error) {
	near, err := c.expand(func(e *Event) (Span, bool) {
		var early, late time.Duration
		for _, a := range e.alarms {
			if !a.at.IsZero() {
				a.offset = a.at.Sub(e.Start)
			}
			early, late = min(early, a.offset), max(late, a.offset)
		}
		return Span{window.Start.Add(-late).Add(-time.Second), window.End.Add(-early)}, len(e.alarms) > 0
	})
	var all []Reminder
	for _, o := range near {
		first := len(all)
		for _, a := range o.Event.alarms {
			at, rings := a.rings(o)
			if rings && !at.Before(window.Start) && at.Before(window.End) &&
				!slices.ContainsFunc(all[first:], func(r Reminder) bool { return r.At.Equal(at) }) {
				all = append(all, Reminder{at, o})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Reminder) int { return a.At.Compare(b.At) })
	return all, err
}
