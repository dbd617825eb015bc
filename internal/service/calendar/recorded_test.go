package calendar

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service/email"
	"superagent/internal/testing/testkit"
)

func recorded(t *testing.T, name string) []byte {
	data, err := os.ReadFile(filepath.Join(testkit.Shared(t, "email"), name))
	require.NoError(t, err)
	if filepath.Ext(name) == ".eml" {
		return email.Parse(data, "").Calendars[0]
	}
	return data
}

func TestRecordedCalendars(t *testing.T) {
	checked := map[string]bool{}
	for _, c := range []struct {
		file, from, to string
		want           []string
	}{
		{
			"icalendar_alarm_google_future.ics", "2024-01-01",
			"2025-01-01", []string{"10-04 18:15 45m0s event with alarms"},
		},
		{"icalendar_issue_165_missing_event.ics", "2015-07-17", "2016-01-01", []string{
			"07-17 08:00 30m0s Sprint 25 Daily Standup", "07-20 08:00 30m0s Sprint 25 Daily Standup",
			"07-21 08:00 30m0s Sprint 25 Daily Standup", "07-22 08:00 30m0s Sprint 25 Daily Standup"}},
		{"icalendar_timezone_same_start.ics", "2017-01-01", "2018-01-01", []string{"02-24 20:00 30m0s Test 4"}},
		{"nodeical_Office-2012-owa.ics", "2020-10-01", "2020-11-07", []string{
			"10-28 02:30 1h30m0s TEST Syd", "10-28 17:30 1h30m0s TEST", "11-02 18:30 1h30m0s TEST 3",
			"11-02 18:30 1h30m0s TEST2", "11-05 18:30 1h30m0s TEST2", "11-06 18:30 1h30m0s TEST2"}},
		{"nodeical_biweekly-exdate-until.ics", "2017-07-01", "2017-08-16", []string{
			"07-03 14:00 10h0m0s Example of comma-separated exdates",
			"07-31 14:00 10h0m0s Example of comma-separated exdates",
			"08-14 14:00 10h0m0s Example of exdate with bad times",
			"08-15 14:00 10h0m0s Example of exdate with bad times"}},
		{
			"nodeical_biweekly-exdate-until.ics", "2017-12-10",
			"2018-01-02", []string{"01-01 14:00 10h0m0s Example of exdate with bad times"},
		},
		{"nodeical_exchange-custom-tz.ics", "2019-01-01", "2020-01-01", []string{"04-30 02:00 3h0m0s Test event"}},
		{"nodeical_google-calendar-kiev-tz.ics", "2016-01-01", "2017-01-01", []string{
			"08-25 11:00 1h0m0s repeated", "08-26 11:00 1h0m0s bla bla",
			"08-27 11:00 1h0m0s repeated", "08-28 11:00 1h0m0s repeated"}},
		{"james_invite_forwarded.eml", "2017-01-01", "2018-01-01", []string{"01-20 13:00 1h0m0s"}},
		{"james_invite_reply.eml", "2017-01-01", "2018-01-01", []string{"07-27 13:00 1h0m0s [A CONFIRMER] Call OVH"}},
		{"postalmime_invite_google.eml", "2024-01-01", "2025-01-01", []string{"04-11 08:00 1h0m0s Test event ⏰"}},
	} {
		checked[c.file] = true
		t.Run(c.file, func(t *testing.T) {
			calendar, err := Parse(recorded(t, c.file), nil)
			require.NoError(t, err)
			found, err := calendar.Between(days(c.from, c.to))
			require.NoError(t, err)
			assert.Equal(t, c.want, describe(found))
		})
	}
	files, err := filepath.Glob(filepath.Join(testkit.Shared(t, "email"), "*.ics"))
	require.NoError(t, err)
	for _, file := range files {
		assert.Contains(t, checked, filepath.Base(file))
	}
}

func TestARecordedCalendarWithItsMiddleMissing(t *testing.T) {
	_, err := Parse(recorded(t, "james_invite_counter.eml"), nil)
	assert.ErrorContains(t, err, `expected END property for "DAYLIGHT", got "VEVENT"`)
}

func TestRecordedAlarms(t *testing.T) {
	c, err := Parse(recorded(t, "icalendar_alarm_google_future.ics"), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"10-04 18:00", "10-04 18:01", "10-04 18:05"},
		ringing(t, c, days("2024-10-04", "2024-10-05")))
}
