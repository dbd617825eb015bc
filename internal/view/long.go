package view

import (
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"superagent/internal/store"
)

// wholeReportSize is how many characters of a report reach the agent that must act on it.
const wholeReportSize = 8000

// request shows a trigger to an agent that must act on it. Of a long one it shows
// both ends, since people ask before or after what they paste.
func request(t store.Trigger, size int) Line {
	l := trigger(t, 0, size)
	if l.More == "" {
		return l
	}
	return l.ends(t.Text, size-size/4, size/4)
}

// sentences is whole, but cuts after a sentence or a line if one ends within size characters.
func (l Line) sentences(text string, size int) Line {
	kept := 0
	for each := sentences.FromString(text); each.Next(); {
		next := kept + utf8.RuneCountInString(each.Value())
		if next > size {
			break
		}
		kept = next
	}
	if kept == 0 {
		kept = size
	}
	return l.whole(text, kept)
}

// wordsWithin is Mail with about size bytes of a trigger, a brief or a report.
func wordsWithin(tx *store.Tx, m store.Mail, size int) Line {
	l, size := Mail(tx, m), max(size, leastShare)
	if m.Kind == store.TriggerMail {
		fitAround(tx, &l, size/2)
	}
	if len(l.Text) <= size {
		return l
	}
	count := utf8.RuneCountInString(head(l.Text, size))
	switch m.Kind {
	case store.TriggerMail:
		return l.endsWithin(tx.Triggers.Get(m.Object).Text, size)
	case store.BriefMail:
		return l.sentences(tx.Tasks.Get(m.Object).Brief, count)
	case store.ReportMail:
		return l.sentences(tx.Reports.Get(m.Object).Text, count)
	}
	return l
}

// fitAround cuts the messages around a trigger to about room bytes together.
func fitAround(tx *store.Tx, l *Line, room int) {
	var around []*Line
	if l.Parent != nil {
		around = append(around, l.Parent)
	}
	for i := range l.Nearby {
		around = append(around, &l.Nearby[i])
	}
	sizes := make([]int, len(around))
	for i, other := range around {
		sizes[i] = len(other.Text)
	}
	share := fairShare(sizes, room)
	for _, other := range around {
		if len(other.Text) > share {
			*other = other.endsWithin(tx.Triggers.Get(other.ID).Text, share)
		}
	}
}

// endsWithin shortens a line that shows text to about size bytes from its two ends.
func (l Line) endsWithin(text string, size int) Line {
	count := utf8.RuneCountInString(head(l.Text, size))
	return l.ends(text, count-count/4, count/4)
}

// MailShare returns how many bytes of text each of some rows may have, if all are to fit in room.
func MailShare(tx *store.Tx, rows []store.Mail, room int) int {
	sizes := make([]int, len(rows))
	for i, m := range rows {
		sizes[i] = len(Mail(tx, m).Text)
	}
	return fairShare(sizes, room)
}
