package setup

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"superagent/internal/config"
	"superagent/internal/letters"
	"superagent/internal/service/calendar"
	"superagent/internal/service/email"
	"superagent/internal/store"
)

func checkMail(ctx context.Context, cfg config.Server) []Finding {
	if !cfg.Email.Enabled() {
		return nil
	}
	reader, readErr := email.NewReader(cfg.Email, slog.New(slog.DiscardHandler))
	if readErr == nil {
		readErr = reader.Probe(ctx)
	}
	sender, sendErr := email.NewSender(cfg.Email)
	if sendErr == nil {
		sendErr = sender.Probe(ctx)
	}
	findings := []Finding{
		outcome("mail in", "it can read "+cfg.Email.WithDefaults().Mailbox, readErr,
			"Check mail.imap and mail.mailbox. Many providers need an app password."),
		outcome("mail out", "it can send as "+cfg.Email.Address, sendErr,
			"Check mail.smtp, and that the account may send as mail.address."),
	}
	if !slices.ContainsFunc(cfg.People, func(p config.Person) bool { return p.Email != "" }) {
		findings = append(findings, Finding{
			"mail", Warning, "no address is linked to a person, so no mail is heard",
			"Give mail to each entry in people.",
		})
	}
	return findings
}

func checkCalendars(ctx context.Context, cfg config.Server) (findings []Finding) {
	for _, feed := range cfg.Calendars {
		subject := "calendar of " + feed.Person
		c, err := calendar.Fetch(ctx, feed)
		if err != nil {
			findings = append(findings,
				outcome(subject, "", err, "Copy the calendar's secret or published ICS address into its url."))
			continue
		}
		meetings, err := letters.Expand(c, feed.Person, "", 0, store.Now())
		found := outcome(subject, fmt.Sprintf("%d meetings in the coming year", len(meetings)), err,
			"Those events do not count. Save them again in the calendar, or remove them.")
		if err != nil {
			found.Verdict = Warning
		}
		findings = append(findings, found)
	}
	return findings
}
