package email

import "context"

// Probe logs in and opens the mailbox.
func (r *Reader) Probe(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	box, err := r.open(ctx, hangUp)
	if err == nil {
		box.close()
	}
	return err
}

// Probe logs in and names the sender, and sends nothing.
func (s *Sender) Probe(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := s.logIn(ctx)
	if err != nil {
		return err
	}
	if err := client.Mail(s.account.Address, nil); err != nil {
		return err
	}
	return client.Quit()
}
