package bench

import (
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
)

func TestAWorkloadDependsOnItsSeedAndRunAlone(t *testing.T) {
	o := Defaults()
	w := newWorkload(o, 0)
	assert.Equal(t, w, newWorkload(o, 0))
	assert.NotEqual(t, w, newWorkload(o, 1))
	assert.Len(t, w.events, 302)
	asked := map[int]bool{}
	for _, e := range w.events {
		if e.kind == asking {
			asked[e.request] = true
			assert.NotContains(t, e.text, w.requests[e.request].receipt(), "only doing the work gives the receipt")
		}
		assert.True(t, e.kind != replying || asked[e.request], "a follow-up comes after its request")
	}
	assert.Len(t, asked, 20)
}

func TestPercentilesAreByNearestRank(t *testing.T) {
	s := sample{4, 1, 3, 2}
	assert.Equal(t, sample{1, 2, 4, 4}, sample{s.p(1), s.p(50), s.p(95), s.p(100)})
}

func TestActionsFollowTheBillingRules(t *testing.T) {
	file, err := os.Open("testdata/history.json")
	require.NoError(t, err)
	defer file.Close()
	h, err := client.HistoryFromJSON(file, client.HistoryJSONOptions{})
	require.NoError(t, err)
	assert.Equal(t, bill{starts: 1, signals: 1, attempts: 2, localActivities: 2, timers: 1, heartbeats: 2},
		period{to: time.Now()}.bill(actionsOf(h.GetEvents()), 1))
}

func TestTheReportGathersEarlierRunsAndMarksMisses(t *testing.T) {
	dir := t.TempDir()
	idle, load := newResult("idle", Defaults()), newResult("load", Defaults())
	idle.figure("Memory", 200, "MB", under(200))
	load.figure("Calls", 1.1, "", atMost(1.1))
	load.Charts = []Chart{
		{Name: "batch", Title: "a < b", LogX: true, Series: []Series{{Points: [][2]float64{{1, 1}, {400, 30}}}}},
	}
	require.NoError(t, idle.save(dir))
	require.NoError(t, load.save(dir))
	require.NoError(t, writeReport(dir))

	report, err := os.ReadFile(filepath.Join(dir, ReportFile))
	require.NoError(t, err)
	assert.Contains(t, string(report), "| idle | Memory | under 200 MB | 200 MB | **no** |")
	assert.Contains(t, string(report), "| load | Calls | at most 1.1 | 1.1 | yes |")
	picture, err := os.ReadFile(filepath.Join(dir, "load-batch.svg"))
	require.NoError(t, err)
	var chart struct {
		Title string `xml:"title"`
	}
	require.NoError(t, xml.Unmarshal(picture, &chart))
	assert.Equal(t, "a < b", chart.Title)
}

func TestBadOptionsAreNamedBeforeAnythingStarts(t *testing.T) {
	o := Defaults()
	o.Binary, o.Arms, o.Rates, o.Requests = filepath.Join(t.TempDir(), "none"), []string{"half"}, nil, 21
	_, err := Run(t.Context(), o, []string{"speed"}, io.Discard)
	for _, cause := range []string{`no scenario "speed"`, `no arm "half"`, "no server at", "--rates", "--requests"} {
		assert.ErrorContains(t, err, cause)
	}
}
