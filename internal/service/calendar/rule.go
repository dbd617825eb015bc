package calendar

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/teambition/rrule-go"
)

// horizon is as far as any series is followed.
var horizon = time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	maxRuleLength = 500
	maxPerDay     = 96
	// maxRepeats is how often one rule may repeat between its start and a window's end.
	maxRepeats = 200_000
	// shift moves a rule close to the year 9999, which is the only place where the library
	// stops searching for a date that never comes. The calendar repeats every 400 years.
	shift = 19 * 400
)

// budget bounds the work on one calendar. Its unit is about a day of one rule, searched.
type budget int64

const (
	fullBudget budget = 50_000_000

	repeatCost = 20
)

func (b *budget) spend(cost int64) error {
	*b -= budget(cost)
	if *b < 0 {
		return errors.New("the calendar's repeating events take too long to work out")
	}
	return nil
}

// rule is an RRULE. COUNT and UNTIL are applied here, since the library sees only the wall clock.
type rule struct {
	options rrule.ROption
	start   moment
	count   int
	until   time.Time
}

func parseRule(value string, start moment) (rule, error) {
	r := rule{start: start, until: horizon}
	if err := r.parse(value); err != nil {
		return r, fmt.Errorf("RRULE %.80q: %w", value, err)
	}
	return r, nil
}

func (r *rule) parse(value string) error {
	if len(value) > maxRuleLength {
		return fmt.Errorf("it is over %d characters", maxRuleLength)
	}
	var parts []string
	for part := range strings.SplitSeq(strings.ToUpper(strings.ReplaceAll(value, " ", "")), ";") {
		if end, found := strings.CutPrefix(part, "UNTIL="); found {
			m, err := parseMoment(end, r.start.zone)
			if err != nil {
				return err
			}
			if m.date {
				m.wall = m.wall.Add(day - time.Second)
			}
			r.until = m.instant()
		} else if part != "" {
			parts = append(parts, part)
		}
	}
	o, err := rrule.StrToROption(strings.Join(parts, ";"))
	if err != nil {
		return err
	}
	switch {
	case o.Freq > rrule.HOURLY || max(len(o.Byhour), 1)*max(len(o.Byminute), 1)*max(len(o.Bysecond), 1) > maxPerDay:
		return errors.New("it repeats too often")
	case o.Freq == rrule.HOURLY && len(o.Byhour) > 0 && o.Interval > 1, // the library may never reach those hours
		len(o.Bysetpos) > 0 && o.Freq > rrule.WEEKLY, len(o.Bysetpos) > 10, o.Interval > 1000, len(o.Byeaster) > 0:
		return errors.New("this kind of rule is not supported")
	}
	r.count, o.Count = o.Count, 0
	o.Dtstart = r.start.wall.AddDate(shift, 0, 0)
	o.Until = time.Date(rrule.MAXYEAR+1, time.January, 1, 0, 0, 0, 0, time.UTC)
	r.options = *o
	_, err = rrule.NewRRule(r.options)
	return err
}

func (r rule) severalADay() bool {
	return r.options.Freq == rrule.HOURLY || len(r.options.Byhour) > 1 || len(r.options.Byminute) > 1
}

// each visits the repeats after the start, up to end.
func (r rule) each(end time.Time, b *budget, visit func(moment)) (err error) {
	defer func() { // the library panics on the likes of a month's 53rd Monday
		if recover() != nil {
			err = errors.New("its RRULE names a day that cannot exist")
		}
	}()
	if r.until.Before(end) {
		end = r.until
	}
	if err := b.spend(repeatCost); err != nil || r.start.instant().After(end) {
		return err
	}
	series, err := rrule.NewRRule(r.options)
	if err != nil {
		return err
	}
	next, m := series.Iterator(), r.start
	for n := 1; n != r.count; {
		shifted, found := next()
		if !found {
			shifted = r.options.Until
		}
		wall := shifted.AddDate(-shift, 0, 0)
		if err := b.spend(repeatCost + max(wall.Unix()-m.wall.Unix(), 0)/int64(day/time.Second)); err != nil {
			return err
		}
		m.wall = wall
		if !found || m.instant().After(end) {
			break
		}
		if wall.Equal(r.start.wall) { // the start counts whether or not it fits the rule
			continue
		}
		n++
		if n > maxRepeats {
			return fmt.Errorf("it repeats over %d times", maxRepeats)
		}
		visit(m)
	}
	return nil
}
