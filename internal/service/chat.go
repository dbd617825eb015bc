package service

import "context"

// Chat is a service with channels, threads and direct messages. Its connector brings in what is said there,
// with the audience of each place, and people's answers to cards.
//
// Of two messages in the same millisecond, the one whose Ref sorts first counts as the earlier.
type Chat interface {
	Sender
	// PlaceNamed returns the id of the channel with a name. It takes an id too.
	PlaceNamed(ctx context.Context, name string) (string, error)
}
