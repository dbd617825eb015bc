package access

import (
	"fmt"
	"strconv"
)

func (v *Viewer) seenMark() string { return "seen/" + v.reader.Person }

func (v *Viewer) seen() int64 {
	seq, _ := strconv.ParseInt(v.tx.Marks.Get(v.seenMark()), 10, 64) // there is no mark at first
	return seq
}

// MarkSeen records that a terminal has shown the viewer's posts up to a Seq. The place never moves back.
func (v *Viewer) MarkSeen(seq int64) error {
	if seq < 1 || len(v.tx.Posts.InChats(v.reader.Person, seq-1, 1)) == 0 {
		return fmt.Errorf("your posts do not reach the seq %d", seq)
	}
	v.tx.Marks.Set(v.seenMark(), strconv.FormatInt(max(seq, v.seen()), 10))
	return nil
}
