// Package mailout sends the posts of mail threads, each at most once.
package mailout

import (
	"context"
	"errors"

	"superagent/internal/channel"
	"superagent/internal/config"
	"superagent/internal/email"
	"superagent/internal/store"
	"superagent/internal/work"
)

type sender struct {
	smtp  *email.Sender
	store *store.Store
	rules work.Rules
}

// New returns the sender for an account.
func New(account config.Mail, s *store.Store, rules work.Rules) (channel.Sender, error) {
	smtp, err := email.NewSender(account)
	return channel.SendFunc(sender{smtp, s, rules}.send), err
}

// send notes an attempt before it makes it. SMTP cannot be asked what became of a
// mail, so one that may have gone is never sent again, and its person is told.
func (s sender) send(ctx context.Context, m channel.Message) (string, error) {
	var (
		l     store.Letter
		to    string
		tried bool
	)
	err := s.store.Do(ctx, func(tx *store.Tx) {
		l, _ = tx.FindLetter(m.ID)
		to, tried = work.Recipient(tx.Thread(l.Thread)), l.Tried
		l.Tried, l.MessageID = true, s.smtp.MessageID(m.ID)
		tx.SaveLetter(l)
	})
	if err != nil {
		return "", &channel.Error{Err: err, Settled: true}
	}
	err = &channel.Error{Err: email.ErrUnknownOutcome}
	if !tried {
		letter := email.Letter{ID: m.ID, To: []string{to}, Subject: l.Subject, References: l.References, Text: m.Text, Attachments: m.Attachments}
		if l.Calendar != "" {
			letter.CalendarReply = []byte(l.Calendar)
		}
		_, err = s.smtp.Send(ctx, letter)
	}
	failure, failed := errors.AsType[*channel.Error](err)
	recording := s.store.Do(context.WithoutCancel(ctx), func(tx *store.Tx) {
		switch {
		case !failed:
			work.Answered(tx, l)
		case !failure.Settled:
			failure.Final = true
			work.Answered(tx, l)
			s.rules.TellUnsent(tx, l, "may or may not have gone: the mail server never said. I will not send it again by myself, so please check")
		case failure.Final:
			s.rules.TellUnsent(tx, l, "was not sent: "+work.Quote(failure.Error()))
		default:
			l.Tried = false
			tx.SaveLetter(l)
		}
	})
	if recording != nil {
		return "", &channel.Error{Err: recording}
	}
	return l.MessageID, err
}
