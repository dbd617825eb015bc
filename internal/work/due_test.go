package work

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
)

// eve is noon in Berlin, the day before its clocks go forward.
var eve = store.At(time.Date(2030, 3, 30, 11, 0, 0, 0, time.UTC))

func TestATimeMayBeAWaitOrHaveAZone(t *testing.T) {
	for text, want := range map[string]string{
		"in 20 minutes": "03-30 11:20", "In 1 hour and 30 mins": "03-30 12:30",
		"1h30m": "03-30 12:30", "in half an hour": "03-30 11:30",
		"in 1.5 hours": "03-30 12:30", "in a day": "03-31 10:00",
		"in 24 hours": "03-31 11:00", "2 weeks from now": "04-13 10:00",
		"2030-04-01T09:00": "04-01 07:00", "2030-04-01 9:00 Asia/Tokyo": "04-01 00:00",
		"2030-04-01T09:00Z":      "04-01 09:00",
		"2030-04-01T09:00+05:30": "04-01 03:30", "2030-04-01T09:00:00.000-0700": "04-01 16:00",
		"2030-04-01 09:00 UTC+8": "04-01 01:00",
	} {
		due, err := parseDue(text, "Europe/Berlin", eve)
		require.NoError(t, err, text)
		assert.Equal(t, want, due.UTC().Format("01-02 15:04"), text)
	}
	for text, want := range map[string]string{
		"tomorrow": "it is now Saturday 2030-03-30T12:00",
		"in 20":    "is not a time", "in 2 months": "is not a time", " ": "is not a time",
		"2030-02-30T09:00": "is not a time", "2030-04-01 09:00 PST": "not a time zone",
		"2030-03-30T11:00": "is past", "in 9999999 weeks": "ten years",
	} {
		_, err := parseDue(text, "Europe/Berlin", eve)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestTheNextTimeIsOnTheSchedulesClock(t *testing.T) {
	assert.Equal(t, "2030-04-01T09:00:00+02:00",
		NextDue(store.Schedule{Cron: "0 9 * * 1", Zone: "Europe/Berlin"}, eve).Format(time.RFC3339))
	assert.Equal(t, "2030-03-30T20:00:00+09:00",
		NextDue(store.Schedule{Due: eve, Zone: "Asia/Tokyo"}, eve).Format(time.RFC3339))
}
