package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/emersion/go-ical"
)

const maxTransitions = 5000

// transition is a change of the clocks.
type transition struct {
	at       time.Time
	from, to *time.Location
}

// define builds a zone from a VTIMEZONE.
func define(c *ical.Component, b *budget) (zone, error) {
	var all []transition
	for _, observance := range c.Children {
		more, err := transitions(observance, b)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
		if len(all) > maxTransitions {
			return nil, fmt.Errorf("its clocks change over %d times", maxTransitions)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it gives no offset")
	}
	slices.SortStableFunc(all, func(a, b transition) int { return a.at.Compare(b.at) })
	return func(at time.Time) *time.Location {
		passed := sort.Search(len(all), func(i int) bool { return all[i].at.After(at) })
		if passed == 0 {
			return all[0].from
		}
		return all[passed-1].to
	}, nil
}

func transitions(c *ical.Component, b *budget) ([]transition, error) {
	from, fromErr := parseOffset(text(c, ical.PropTimezoneOffsetFrom))
	to, toErr := parseOffset(text(c, ical.PropTimezoneOffsetTo))
	start, startErr := parseMoment(text(c, ical.PropDateTimeStart), zoneOf(from))
	if err := cmp.Or(fromErr, toErr, startErr); err != nil {
		return nil, err
	}
	all := []transition{{start.instant(), from, to}}
	add := func(m moment) { all = append(all, transition{m.instant(), from, to}) }
	for _, value := range listed(c, ical.PropRecurrenceDates) {
		m, err := parseMoment(value, start.zone)
		if err != nil {
			return nil, err
		}
		add(m)
	}
	if p := c.Props.Get(ical.PropRecurrenceRule); p != nil {
		r, err := parseRule(p.Value, start)
		if err == nil {
			err = r.each(horizon, b, add)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func parseOffset(value string) (*time.Location, error) {
	for _, layout := range []string{"-0700", "-070000"} {
		if t, err := time.Parse(layout, value); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone("", seconds), nil
		}
	}
	return nil, fmt.Errorf("%.40q is not an offset from UTC", value)
}
