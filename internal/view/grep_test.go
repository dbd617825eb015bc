package view

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/store"
)

// withOutput gives a test a way to recall a job that printed some text.
func withOutput(t *testing.T, output string, test func(recall func(pattern string, offset int) Line)) {
	require.NoError(t, open(t, "", t.TempDir()).Do(t.Context(), func(tx *store.Tx) {
		task := tx.Tasks.Add(store.Task{Askers: []string{hear(tx, "C1", "1", "ana", "test it").Thread}})
		tx.Calls.Add(store.Call{ID: "job_a", Agent: task.ID, State: store.Finished, Outcome: "exit 1", Output: output})
		test(func(pattern string, offset int) Line {
			l, err := RecallArgs{ID: "job_a", Pattern: pattern, Offset: offset}.Show(tx, Scope{})
			require.NoError(t, err)
			return l
		})
	}))
}

func lastOffset(t *testing.T, text string) int {
	all := regexp.MustCompile(`offset=(\d+)`).FindAllStringSubmatch(text, -1)
	require.NotEmpty(t, all, text)
	offset, err := strconv.Atoi(all[len(all)-1][1])
	require.NoError(t, err)
	return offset
}

func TestRecallFindsALineAndSaysWhereToReadOn(t *testing.T) {
	filler := strings.Repeat("通过\n", 20_000)
	withOutput(t, filler+"a\nb\nc\n--- FAIL: TestSum\r\n  got 3\nFAIL\n"+filler+"the end",
		func(recall func(string, int) Line) {
			l := recall("fail$|fail:", 0)
			assert.Equal(t,
				"[offset=60000]\n20001-a\n20002-b\n20003-c\n20004:--- FAIL: TestSum\n20005-  got 3\n20006:FAIL\n"+
					"20007-通过\n20008-通过\n20009-通过\n", l.Text)
			assert.Empty(t, l.More)
			assert.True(t, strings.HasPrefix(recall("", 60_000).Text, "a\nb\nc\n--- FAIL"))
			assert.Equal(t, "0 of 40007 lines match.", recall("panic", 0).Note)
			assert.Equal(t, "the end", recall("", -7).Text)
			assert.Empty(t, recall("fail", -100).Text)
		})
}

func TestOfManyMatchesTheLastAreShownAndAllCanBeReached(t *testing.T) {
	var output strings.Builder
	for n := range 500 {
		fmt.Fprintf(&output, "error <%d>\n%s", n, strings.Repeat("some detail\n", 10))
	}
	withOutput(t, output.String(), func(recall func(string, int) Line) {
		l := recall("error", 0)
		assert.Contains(t, l.Text, "<0>")
		assert.Contains(t, l.Text, "<480>")
		assert.Contains(t, l.Text, "<499>")
		seen := l.Text
		for l.More != "" {
			assert.Less(t, len(l.Text), grepSize*5/4)
			l = recall("error", lastOffset(t, l.More))
			seen += l.Text
		}
		for n := range 500 {
			require.Contains(t, seen, fmt.Sprintf(":error <%d>", n))
		}
	})
}

func TestAMatchInAVeryLongLineIsShown(t *testing.T) {
	withOutput(t, strings.Repeat("é", 50_000)+"needle"+strings.Repeat("x", 50_000),
		func(recall func(string, int) Line) {
			l := recall("needle", 0)
			assert.Contains(t, l.Text, "éneedlex")
			assert.Less(t, len(l.Text), 1000)
			assert.Contains(t, recall("", lastOffset(t, l.Text)).Text, "needle")
		})
}

func TestAPatternShowsNoMoreThanRecallWould(t *testing.T) {
	require.NoError(t, open(t, "", t.TempDir()).Do(t.Context(), func(tx *store.Tx) {
		outsider := hear(tx, "C1", "1", "guest", "word")
		private, withheld := hear(tx, "D1", "1", "ana", "word"), hear(tx, "C1", "2", "ana", "word")
		at := tx.Threads.Get(private.Thread)
		tx.Threads.SetAudience(at.Source, at.Place, store.PersonAudience("ana"))
		withheld.Withheld = true
		tx.Triggers.Save(withheld)
		l, err := Grep(tx, Scope{}, outsider.ID, "word", 0)
		require.NoError(t, err)
		assert.True(t, l.Untrusted)
		for args, refusal := range map[RecallArgs]string{
			{ID: private.ID, Pattern: "word"}:         "private",
			{ID: withheld.ID, Pattern: "word"}:        "no text",
			{ID: outsider.Thread, Pattern: "word"}:    "use search",
			{ID: outsider.ID, Pattern: "sum("}:        "missing closing )",
			{ID: outsider.ID, Pattern: "(a?b?){900}"}: "too large",
		} {
			_, err := args.Show(tx, Scope{})
			assert.ErrorContains(t, err, refusal)
		}
	}))
}
