package desk

import (
	"fmt"
	"strconv"
)

func (d *Desk) seenMark() string { return "seen/" + d.viewer.Person }

func (d *Desk) seen() int64 {
	seq, _ := strconv.ParseInt(d.tx.Mark(d.seenMark()), 10, 64) // there is no mark at first
	return seq
}

// MarkSeen records that a terminal has shown the viewer's posts up to a Seq. The place never moves back.
func (d *Desk) MarkSeen(seq int64) error {
	if seq < 1 || len(d.tx.ChatPosts(d.viewer.Person, seq-1, 1)) == 0 {
		return fmt.Errorf("your posts do not reach the seq %d", seq)
	}
	d.tx.SetMark(d.seenMark(), strconv.FormatInt(max(seq, d.seen()), 10))
	return nil
}
