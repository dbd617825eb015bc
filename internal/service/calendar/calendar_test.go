package calendar

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/config"
)

const shortLayout = "01-02 15:04"

var year = days("2025-01-01", "2026-01-01")

func days(from, to string) Span {
	start, _ := time.Parse(time.DateOnly, from)
	end, _ := time.Parse(time.DateOnly, to)
	return Span{start, end}
}

func describe(found []Occurrence) (lines []string) {
	for _, o := range found {
		lines = append(lines, strings.TrimSpace(
			fmt.Sprint(o.Start.UTC().Format(shortLayout), " ", o.End.Sub(o.Start), " ", o.Event.Summary)))
	}
	return lines
}

func ringing(t *testing.T, c *Calendar, window Span) (times []string) {
	reminders, err := c.Reminders(window)
	require.NoError(t, err)
	for _, r := range reminders {
		times = append(times, r.At.UTC().Format(shortLayout))
	}
	return times
}

// feed writes a calendar, with | for line ends. Its Custom zone keeps New York's clock.
func feed(events ...string) []byte {
	all := "BEGIN:VCALENDAR|X-WR-TIMEZONE:Europe/Berlin|BEGIN:VTIMEZONE|TZID:Custom|" +
		"BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0400|TZOFFSETTO:-0500|RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|END:STANDARD|" +
		"BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0500|TZOFFSETTO:-0400|RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE|"
	for _, e := range events {
		all += "BEGIN:VEVENT|" + e + "|END:VEVENT|"
	}
	return []byte(strings.ReplaceAll(all+"END:VCALENDAR|", "|", "\r\n"))
}

func read(t *testing.T, events ...string) *Calendar {
	c, err := Parse(feed(events...), nil)
	require.NoError(t, err)
	return c
}

func TestOccurrences(t *testing.T) {
	const series = "UID:a|DTSTART:20250106T090000Z|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=3"
	for name, c := range map[string]struct {
		events []string
		want   string
	}{
		"moved and cancelled occurrences": {[]string{series,
			"UID:a|RECURRENCE-ID;TZID=Europe/Berlin:20250107T100000|DTSTART:20250201T090000Z|SUMMARY:moved, late",
			"UID:a|RECURRENCE-ID:20250108T090000Z|STATUS:CANCELLED"}, "01-06 09:00 1h0m0s; 02-01 09:00 0s moved, late"},
		"a later version wins": {[]string{"UID:a|SEQUENCE:1|STATUS:CANCELLED", series}, ""},
		"added and excluded": {
			[]string{
				series + "|EXDATE:20250106T090000Z|EXDATE;VALUE=DATE:20250107|RDATE:20250108T090000Z,20250110T090000Z/PT2H",
			},
			"01-08 09:00 1h0m0s; 01-10 09:00 2h0m0s",
		},
		"all day, as the clocks change": {
			[]string{"DTSTART;VALUE=DATE:20250329|RRULE:FREQ=DAILY;UNTIL=20250330"},
			"03-28 23:00 24h0m0s; 03-29 23:00 23h0m0s",
		},
		"no zone": {[]string{"DTSTART:20250701T090000"}, "07-01 07:00 0s"},
		"begun before the window": {
			[]string{
				"DTSTART:20241231T230000Z|DURATION:PT2H", "DTSTART:20241231T230000Z|DURATION:PT1H",
			}, "12-31 23:00 2h0m0s",
		},
		"a start that does not fit": {
			[]string{"DTSTART:20250106T090000Z|RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=2"}, "01-06 09:00 0s; 01-10 09:00 0s",
		},
		"a month's last working day": {
			[]string{"DTSTART:20250430T090000Z|RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=2"},
			"04-30 09:00 0s; 05-30 09:00 0s",
		},
		"a day that never comes": {
			[]string{"DTSTART:20250106T090000Z|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "01-06 09:00 0s",
		},
	} {
		found, err := read(t, c.events...).Between(year)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, strings.Join(describe(found), "; "), name)
	}
}

func TestEveryWayToNameAZoneAgrees(t *testing.T) {
	for _, name := range []string{
		"America/New_York", "Eastern Standard Time", "Custom", `"(UTC-05:00) Eastern Time (US & Canada)"`,
	} {
		found, err := read(t,
			// the clocks skip the second
			"DTSTART;TZID="+name+":20250308T023000|RRULE:FREQ=DAILY;UNTIL=20250310T063000Z",
			"DTSTART;TZID="+name+":20251102T013000", // and show this one twice
		).Between(year)
		require.NoError(t, err, name)
		assert.Equal(t, []string{
			"03-08 07:30 0s", "03-09 07:30 0s", "03-10 06:30 0s", "11-02 05:30 0s",
		}, describe(found), name)
	}
	for line := range strings.Lines(windowsZones) {
		if name, _, found := strings.Cut(line, "\t"); found {
			assert.NotNil(t, named(name), name)
		}
	}
	assert.Nil(t, labelled("(UTC-07:00) La Paz"), "the one in Mexico is not the one in Bolivia")
}

func TestABadEventIsNamedAndSpoilsNoOther(t *testing.T) {
	const start = "DTSTART:20250106T090000Z|"
	for event, cause := range map[string]string{
		"DTSTART;TZID=Mars:20250106T090000":             `time zone "Mars" is unknown`,
		"DTSTART:tomorrow":                              "not a date",
		"LOCATION:here":                                 "no DTSTART",
		start + "DTEND:20240106T090000Z":                "ends before",
		start + "RRULE:FREQ=SECONDLY":                   "too often",
		start + "RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=2": "not supported",
		start + "RRULE:FREQ=MONTHLY;BYDAY=53MO":         "cannot exist",
		start + "RRULE:FREQ=HOURLY;BYMINUTE=0,20,40":    "over 20000 occurrences",
		"DTSTART:19000106T090000Z|RRULE:FREQ=HOURLY":    "repeats over",
	} {
		found, err := read(t, "SUMMARY:bad|"+event, start+"SUMMARY:good").Between(year)
		assert.ErrorContains(t, err, `event "bad"`, event)
		assert.ErrorContains(t, err, cause, event)
		assert.Equal(t, []string{"01-06 09:00 0s good"}, describe(found), event)
	}
}

func TestManyFruitlessRulesRunOutOfBudget(t *testing.T) {
	events := slices.Repeat([]string{"DTSTART:20250106T090000Z|RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"}, 1000)
	_, err := read(t, events...).Between(year)
	assert.ErrorContains(t, err, "take too long")
}

func TestABadFileNamesTheCause(t *testing.T) {
	for data, cause := range map[string]string{
		"<html>Log in</html>":                                "does not start with",
		"BEGIN:VCALENDAR\nBEGIN:VEVENT\n":                    "cut short",
		"BEGIN:VCALENDAR\nA;B=c":                             "malformed parameter",
		strings.Repeat("BEGIN:VCALENDAR\n", 100):             "nested",
		"BEGIN:VCALENDAR\nA;B=" + strings.Repeat("c", 1<<20): "2 KB",
	} {
		_, err := Parse([]byte(data), nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestFreeBusy(t *testing.T) {
	window := days("2025-01-06", "2025-01-07")
	found, err := read(t,
		"DTSTART:20250105T230000Z|DURATION:PT2H",
		"DTSTART:20250106T090000Z|DURATION:PT2H", "DTSTART:20250106T093000Z|DURATION:PT1H",
		"DTSTART:20250106T110000Z|DURATION:PT1H",
		"DTSTART:20250106T130000Z|DURATION:PT1H|TRANSP:TRANSPARENT",
		"DTSTART:20250106T150000Z|DURATION:PT1H|ATTENDEE;PARTSTAT=DECLINED:MAILTO:Ada@a.test",
		"DTSTART;VALUE=DATE:20250107",
	).Between(window)
	require.NoError(t, err)
	hours := func(spans []Span) (s string) {
		for _, span := range spans {
			s += fmt.Sprintf("%d-%d ", span.Start.UTC().Hour(), span.End.UTC().Hour())
		}
		return s
	}
	free, busy := FreeBusy(window, found, "ada@a.test")
	assert.Equal(t, "0-1 9-12 23-0 ", hours(busy))
	assert.Equal(t, "1-9 12-23 ", hours(free))
}

func TestRemindersRingForEventsOutsideTheWindow(t *testing.T) {
	alarm := func(trigger string) string { return "|BEGIN:VALARM|TRIGGER" + trigger + "|END:VALARM" }
	c := read(t,
		"DTSTART:20250101T090000Z|RRULE:FREQ=WEEKLY"+alarm(":-P2D"),
		"DTSTART:20250105T220000Z|DURATION:PT1H"+alarm(";RELATED=END:PT1H"),
		"DTSTART:20250301T090000Z|RRULE:FREQ=DAILY"+alarm(";VALUE=DATE-TIME:20250106T120000Z"),
		"DTSTART:20250106T150000Z|STATUS:CANCELLED"+alarm(":-PT5M"),
	)
	assert.Equal(t, []string{"01-06 00:00", "01-06 09:00", "01-06 12:00"},
		ringing(t, c, days("2025-01-06", "2025-01-07")))
}

const invitation = "UID:a|SEQUENCE:3|RECURRENCE-ID;TZID=Custom:20250106T090000|DTSTART;TZID=Custom:20250106T100000|DURATION:PT1H|" +
	"SUMMARY:Tea|ORGANIZER:mailto:bob@a.test|ATTENDEE:mailto:bob@a.test|ATTENDEE;RSVP=TRUE:mailto:ada@a.test"

func TestReply(t *testing.T) {
	e := read(t, invitation).Events[0]
	data, err := e.Reply("Ada@a.test", Declined, "No\r\nATTENDEE:mailto:eve@evil.test\n"+strings.Repeat("é", 200),
		time.Now())
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		assert.LessOrEqual(t, len(line), 77)
	}
	c, err := Parse(data, nil)
	require.NoError(t, err)
	assert.Equal(t, "REPLY", c.Method)
	got := c.Events[0]
	assert.Equal(t, []Person{{Addr: "ada@a.test", Answer: Declined}}, got.Attendees)
	assert.Equal(t, "a 3 bob@a.test 01-06 14:00",
		fmt.Sprint(got.UID, " ", got.Sequence, " ", got.Organizer.Addr, " ", got.RecurrenceID.Format(shortLayout)))

	_, err = e.Reply("eve@evil.test", Accepted, "", time.Now())
	assert.ErrorContains(t, err, "not among")
	_, err = e.Reply("ada@a.test", "YES\r\nX:y", "", time.Now())
	assert.ErrorContains(t, err, "not one of")
}

func TestFetch(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/secret/ok", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(feed("DTSTART:20250106T090000"))
	})
	mux.HandleFunc("/secret/huge", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, MaxSize+1))
	})
	mux.Handle("/secret/loop", http.RedirectHandler("/secret/loop", http.StatusFound))
	other := httptest.NewServer(mux)
	defer other.Close()
	mux.Handle("/secret/away", http.RedirectHandler(other.URL+"/secret/ok", http.StatusFound))
	server := httptest.NewServer(mux)
	defer server.Close()

	c, err := Fetch(t.Context(), config.Calendar{URL: server.URL + "/secret/ok", TimeZone: "Asia/Tokyo"})
	require.NoError(t, err)
	assert.Equal(t, "01-06 00:00", c.Events[0].Start.UTC().Format(shortLayout))
	for path, cause := range map[string]string{
		"huge": "limit of 16 MB", "gone": "404", "loop": "redirects more", "away": "without TLS",
	} {
		_, err := Fetch(t.Context(), config.Calendar{URL: server.URL + "/secret/" + path})
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func FuzzCalendar(f *testing.F) {
	f.Add(feed(invitation))
	f.Add(feed(
		"DTSTART;VALUE=DATE:20250329|RRULE:FREQ=MONTHLY;BYDAY=-1MO;COUNT=4|RDATE:20250110T090000Z/PT2H|EXDATE:20250428|BEGIN:VALARM|TRIGGER:-P1D|END:VALARM"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data, nil)
		if err != nil {
			require.ErrorContains(t, err, "cannot be read: ")
			return
		}
		found, _ := c.Between(year)
		free, busy := FreeBusy(year, found, "")
		var total time.Duration
		for _, s := range slices.Concat(free, busy) {
			total += s.End.Sub(s.Start)
		}
		require.Equal(t, year.End.Sub(year.Start), total)
		_, _ = c.Reminders(year)
		for _, e := range c.Events {
			if reply, err := e.Reply("ada@a.test", Accepted, e.Description, year.Start); err == nil {
				require.Equal(t, 1, strings.Count(string(reply), "\nATTENDEE"))
			}
		}
	})
}
