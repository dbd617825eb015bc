package email

import (
	"cmp"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

// clockSkew is how far a mail server's clock may be from ours.
const clockSkew = time.Hour

// Position is how far a mailbox has been read. The caller stores it whole.
// From the zero Position, reading starts with the next mail to arrive.
type Position struct {
	Validity uint32 `json:"validity"`
	UID      uint32 `json:"uid"`
	// Newest is the latest second in which a passed mail arrived, and Ties is how many did.
	// They find the place again when the server renumbers the mailbox.
	Newest int64 `json:"newest"`
	Ties   int   `json:"ties"`
	// Floor is what Newest was at the last renumbering. Older mail is being restored, and is not news.
	Floor int64 `json:"floor"`
}

// entry is a mail in the mailbox's listing.
type entry struct {
	uid      imap.UID
	size     int64
	received time.Time
}

// past moves the position in time only.
func (p Position) past(e entry) Position {
	switch at := e.received.Unix(); {
	case time.Until(e.received) > clockSkew: // a date in the future would hide all mail until then
	case at > p.Newest:
		p.Newest, p.Ties = at, 1
	case at == p.Newest:
		p.Ties++
	}
	return p
}

// unread picks what came after p from a renumbered mailbox, in order of arrival.
func (p Position) unread(all []entry) (news []entry) {
	ties := p.Ties
	for _, e := range slices.SortedFunc(slices.Values(all), func(a, b entry) int {
		return cmp.Or(a.received.Compare(b.received), cmp.Compare(a.uid, b.uid))
	}) {
		switch at := e.received.Unix(); {
		case at == p.Newest && ties > 0:
			ties--
		case at >= p.Newest:
			news = append(news, e)
		}
	}
	return news
}
