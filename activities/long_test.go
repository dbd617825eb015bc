package activities

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
	"superagent/internal/testing/standin/scripted"
	"superagent/internal/view"
	"superagent/internal/work"
)

// order has the Router read some messages in a thread of their own, and then act on them.
func (d *rig) order(act func(tx *store.Tx, triggers []string), texts ...string) {
	d.do(func(tx *store.Tx) {
		var triggers []string
		for _, text := range texts {
			t := work.Settings{}.Admit(tx, work.Event{
				Key: store.NewID(""), Kind: store.Message, Text: text, Addressed: true, At: tx.Now,
				Thread: store.Thread{Source: "slack", Place: "C2", Ref: "2.0"}, Author: work.Author{Handle: "slack:U1"},
			})
			m, _ := tx.Mail.To(store.Router, t.ID)
			m.Step, triggers = 1, append(triggers, t.ID)
			tx.Mail.Save(m)
		}
		act(tx, triggers)
	})
}

// readOn follows a line's directions to the rest of its text, and returns all of that.
func (d *rig) readOn(l view.Line) string {
	text, tail, _ := strings.Cut(l.Text, "\n[…]\n")
	if l.More == "" {
		return text
	}
	for l.More != "" {
		var left, offset int
		_, err := fmt.Sscanf(l.More, "%d more characters: recall("+l.ID+", offset=%d)", &left, &offset)
		require.NoError(d, err, l.More)
		d.do(func(tx *store.Tx) { l, err = view.Recall(tx, view.Scope{}, l.ID, offset) })
		require.NoError(d, err)
		text += l.Text
	}
	assert.True(d, strings.HasSuffix(text, tail))
	return text
}

func TestATaskBeginsWithItsRequestsAndCanReadThemAll(t *testing.T) {
	long := func(size int) string { return "开始" + strings.Repeat("字", size) + "最后一句" }
	for name, c := range map[string]struct {
		contextTokens, window int
		texts                 []string
		whole                 bool
	}{
		"39,000 characters":           {128_000, 0, []string{long(39_000)}, true},
		"longer than any window":      {128_000, 400_000, []string{long(200_000)}, false},
		"a small model":               {8000, 24_000, []string{long(39_000)}, false},
		"smaller than its settings":   {128_000, 24_000, []string{long(39_000)}, false},
		"in several messages at once": {128_000, 400_000, []string{long(39_000), long(39_001), long(39_002)}, false},
	} {
		for _, steered := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/steered ", steered), func(t *testing.T) {
				t.Parallel()
				d := newRig(t, c.contextTokens)
				d.turn(d.task, scripted.Report("done", "Done."))
				d.window = c.window
				d.order(func(tx *store.Tx, triggers []string) {
					if steered {
						require.NoError(t, work.Steer(tx, store.Router, d.task, triggers, "", "More."))
						return
					}
					task, err := work.Dispatch(tx, store.Router, work.Order{Triggers: triggers, Title: "Read"})
					require.NoError(t, err)
					d.task = task.ID
				}, c.texts...)

				requests := linesOf(d.turn(d.task, scripted.Report("done", "Read it.")), "trigger")
				require.Len(t, requests, len(c.texts))
				for i, l := range requests {
					assert.True(t, strings.HasSuffix(l.Text, "最后一句"), "its end is shown")
					assert.Equal(t, c.whole, l.More == "")
					assert.Equal(t, len(c.texts[i]), len(d.readOn(l)))
				}
				d.do(func(tx *store.Tx) {
					for _, m := range tx.Mail.Unread(store.Router, 100) {
						assert.Equal(t, store.ReportMail, m.Kind, "nothing is handed back")
					}
				})
			})
		}
	}
}

func TestAReportReachesTheRouterWholeOrCutAtASentence(t *testing.T) {
	for name, c := range map[string]struct {
		text, ends string
		size       int
	}{
		"of a page":        {strings.Repeat("The sum in cart.go is 3.50 now. ", 200), "", 1 << 20},
		"of many pages":    {strings.Repeat("The sum in cart.go is 3.50 now. ", 900), "now. ", 1 << 20},
		"in Japanese":      {strings.Repeat("合計を直しました。", 2000), "。", 1 << 20},
		"a log":            {strings.Repeat("ok shop/cart 0.3s\n", 900), "s\n", 1 << 20},
		"to a small model": {strings.Repeat("合計を直しました。", 200), "。", 1000},
		"one endless word": {strings.Repeat("a", 20_000), "a", 1 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			d := newRig(t, 128_000)
			d.turn(d.task, scripted.Report("done", c.text))
			var l view.Line
			d.do(func(tx *store.Tx) { l = view.MailWithin(tx, tx.Mail.Unread(store.Router, 1)[0], c.size) })
			assert.Equal(t, c.ends == "", l.More == "")
			assert.True(t, strings.HasSuffix(l.Text, c.ends))
			assert.Equal(t, c.text, d.readOn(l))
		})
	}
}
