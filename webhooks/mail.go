package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"superagent/internal/config"
	"superagent/internal/email"
	"superagent/internal/mailout"
	"superagent/internal/store"
	"superagent/internal/work"
)

func init() { connectors[store.Email] = connectMail }

func connectMail(w Wiring) (Connector, error) {
	account := w.Settings.Mail
	if !account.Enabled() {
		return Connector{}, nil
	}
	reader, err := email.NewReader(account, w.log)
	if err != nil {
		return Connector{}, err
	}
	sender, err := mailout.New(account, w.store, w.rules)
	return Connector{Sender: sender, Loops: []func(context.Context){func(ctx context.Context) { w.readMail(ctx, reader) }}}, err
}

// PositionMark names the mark that holds how far an account has been read.
func PositionMark(account config.Mail) string {
	account = account.WithDefaults()
	return fmt.Sprintf("mail/%s/%s", account.IMAP.Username, account.Mailbox)
}

// readMail may run in many processes. Each reads every mail, and the first to store one wins.
func (w Wiring) readMail(ctx context.Context, reader *email.Reader) {
	mark := PositionMark(w.Settings.Mail)
	w.every(ctx, time.Second, "find the place in the mailbox", func() error {
		stored, err := store.Get(ctx, w.store, func(tx *store.Tx) string { return tx.Mark(mark) })
		if err == nil {
			var from email.Position
			_ = json.Unmarshal([]byte(stored), &from) // there is none at the first start
			reader.Run(ctx, from, w.keepMail)
		}
		return err
	})
}

func (w Wiring) keepMail(ctx context.Context, after email.Position, m *email.Message) error {
	position, err := json.Marshal(after)
	if err != nil {
		return err
	}
	arrival := work.Arrival{Message: m, Agent: w.Settings.Mail.Address}
	if m != nil {
		arrival.Invite = w.rules.ReadInvite(m, store.Now())
		// Calendar services mark as automatic the invitations that they send in a person's name.
		if m.Automated == email.ByProgram && arrival.Invite.Person != "" && arrival.Invite.Event.Organizer.Addr == m.From.Addr {
			m.Automated = ""
		}
	}
	return w.store.Do(ctx, func(tx *store.Tx) {
		if m != nil {
			w.rules.AdmitMail(tx, arrival)
		}
		tx.SetMark(PositionMark(w.Settings.Mail), string(position))
	})
}
