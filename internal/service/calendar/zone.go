package calendar

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // small containers have no zone files

	"github.com/emersion/go-ical"
)

const (
	propHomeZone = "X-WR-TIMEZONE"
	dateLayout   = "20060102"
	timeLayout   = "20060102T150405"
)

// zone gives the location whose clock applies at an instant.
type zone func(time.Time) *time.Location

func zoneOf(l *time.Location) zone { return func(time.Time) *time.Location { return l } }

func (z zone) offset(at time.Time) time.Duration {
	_, seconds := at.In(z(at)).Zone()
	return time.Duration(seconds) * time.Second
}

// moment is a time as a calendar writes it. Series repeat on the wall clock, which is kept as if it were UTC.
type moment struct {
	wall           time.Time
	zone           zone
	date, floating bool
}

// instant follows RFC 5545, where time.Date promises nothing: a time that
// is skipped or comes twice takes the offset from before the change.
func (m moment) instant() time.Time {
	before, after := m.zone.offset(m.wall.Add(-day)), m.zone.offset(m.wall.Add(day))
	at := m.wall.Add(-before)
	if later := m.wall.Add(-after); m.zone.offset(at) != before && m.zone.offset(later) == after {
		at = later
	}
	return at.In(m.zone(at))
}

func parseMoment(value string, in zone) (moment, error) {
	digits, utc := strings.CutSuffix(strings.TrimSpace(value), "Z")
	m, layout := moment{zone: in, floating: !utc}, timeLayout
	m.date = len(digits) == len(dateLayout)
	if m.date {
		layout = dateLayout
	} else if utc {
		m.zone = zoneOf(time.UTC)
	}
	var err error
	if m.wall, err = time.Parse(layout, digits); err != nil {
		return m, fmt.Errorf("%.40q is not a date or a time", value)
	}
	return m, nil
}

// zones finds the zones that one calendar names.
type zones struct {
	home    zone
	defined map[string]*ical.Component
	found   map[string]zone
	budget  budget
}

func newZones(root *ical.Component, home *time.Location) *zones {
	home = cmp.Or(home, named(text(root, propHomeZone)), time.UTC)
	z := &zones{home: zoneOf(home), defined: map[string]*ical.Component{}, found: map[string]zone{}, budget: fullBudget}
	for _, child := range root.Children {
		if child.Name == ical.CompTimezone {
			z.defined[text(child, ical.PropTimezoneID)] = child
		}
	}
	return z
}

// read parses one value of p, which is in fallback unless it names a zone.
func (z *zones) read(p *ical.Prop, value string, fallback zone) (moment, error) {
	m, err := parseMoment(value, fallback)
	// The decoder takes a name with commas and no quotation marks for a list.
	name := strings.Join(p.Params.Values(ical.ParamTimezoneID), ",")
	if err == nil && name != "" && m.floating && !m.date {
		m.floating = false
		m.zone, err = z.find(clean(unescape.Replace(name)))
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", p.Name, err)
	}
	return m, nil
}

// find prefers a known name to the file's definition, which often has only this year's rules.
func (z *zones) find(name string) (zone, error) {
	if found := z.found[name]; found != nil {
		return found, nil
	}
	if l := named(name); l != nil {
		z.found[name] = zoneOf(l)
	} else if definition := z.defined[name]; definition != nil {
		defined, err := define(definition, &z.budget)
		if err != nil {
			return nil, fmt.Errorf("time zone %.80q: %w", name, err)
		}
		z.found[name] = defined
	} else if l := labelled(name); l != nil {
		z.found[name] = zoneOf(l)
	} else {
		return nil, fmt.Errorf("time zone %.80q is unknown, and the calendar does not define it", name)
	}
	return z.found[name], nil
}

//go:embed windows_zones.tsv
var windowsZones string

// named finds a zone by its IANA or Windows name, or returns nil.
func named(name string) *time.Location {
	if name == "" || name == "Local" {
		return nil
	}
	if _, rest, found := strings.Cut(windowsZones, "\n"+name+"\t"); found {
		name, _, _ = strings.Cut(rest, "\n")
	}
	l, _ := time.LoadLocation(name)
	return l
}

var outlookLabel = regexp.MustCompile(`^\((?:UTC|GMT)([+-]\d\d:\d\d)?\) (.+)$`)

// labelled finds the zone behind a label such as "(UTC+10:00) Canberra, Melbourne, Sydney",
// or returns nil. The offset alone would be wrong all summer, so it only confirms the place.
func labelled(label string) *time.Location {
	match := outlookLabel.FindStringSubmatch(label)
	if match == nil {
		return nil
	}
	var names []string
	if region, found := strings.CutSuffix(match[2], " Time (US & Canada)"); found {
		names = append(names, region+" Standard Time")
	}
	for city := range strings.SplitSeq(match[2], ", ") {
		if before, _, found := strings.Cut(windowsZones, "/"+strings.ReplaceAll(city, " ", "_")+"\n"); found {
			name, _, _ := strings.Cut(before[strings.LastIndex(before, "\n")+1:], "\t")
			names = append(names, name)
		}
	}
	for _, name := range names {
		if l := named(name); l != nil && standardOffset(l) == cmp.Or(match[1], "+00:00") {
			return l
		}
	}
	return nil
}

func standardOffset(l *time.Location) string {
	at := time.Date(time.Now().Year(), time.January, 1, 0, 0, 0, 0, l)
	if at.IsDST() {
		at = at.AddDate(0, 6, 0)
	}
	return at.Format("-07:00")
}
