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
	if len(l.Text) <= size {
		return l
	}
	count := utf8.RuneCountInString(head(l.Text, size))
	switch m.Kind {
	case store.TriggerMail:
		return l.ends(tx.Trigger(m.Object).Text, count-count/4, count/4)
	case store.BriefMail:
		return l.sentences(tx.Task(m.Object).Brief, count)
	case store.ReportMail:
		return l.sentences(tx.Report(m.Object).Text, count)
	}
	return l
}

// MailShare returns how many bytes of text each of some rows may have, if all are to fit in room.
func MailShare(tx *store.Tx, rows []store.Mail, room int) int {
	sizes := make([]int, len(rows))
	for i, m := range rows {
		sizes[i] = len(Mail(tx, m).Text)
	}
	return fairShare(sizes, room)
}
