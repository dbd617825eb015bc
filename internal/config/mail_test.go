package config

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMailSettingsNameEveryMistake(t *testing.T) {
	var p problems
	Email{}.check(&p)
	good := Email{
		Address: "agent@example.com", AuthservID: "mx.example.com",
		IMAP: EmailServer{URL: "imaps://example.com", Password: "secret"},
		SMTP: EmailServer{URL: "smtp://example.com:587"},
	}
	good.check(&p)
	require.Empty(t, p)
	assert.Equal(t, EmailServer{URL: good.SMTP.URL, Username: good.Address, Password: "secret"},
		good.WithDefaults().SMTP)

	Email{Address: "Agent <a@example.com>", IMAP: EmailServer{URL: "imaps://a:secret@example.com"}, MaxMB: -1}.check(&p)
	for _, key := range []string{"address", "imap.url", "smtp.url", "imap.password", "authserv_id", "max_mb"} {
		assert.ErrorContains(t, errors.Join(p...), "mail."+key+":")
	}
	assert.NotContains(t, errors.Join(p...).Error(), "secret")
}

func TestCalendarSettingsNameEveryMistake(t *testing.T) {
	var p problems
	people := []Person{{Name: "ada"}}
	for _, address := range []string{
		"https://example.com/a.ics", "webcal://example.com/a.ics", "http://127.0.0.1:8000/a.ics",
	} {
		Calendar{Person: "ada", URL: address}.check(&p, 0, people)
	}
	require.Empty(t, p)

	Calendar{Person: "bob", URL: "http://example.com/secret.ics", TimeZone: "Mars"}.check(&p, 1, people)
	for _, key := range []string{"person", "url", "timezone"} {
		assert.ErrorContains(t, errors.Join(p...), "calendars[1]."+key+":")
	}
	assert.NotContains(t, errors.Join(p...).Error(), "secret")
}
