package stories

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"superagent/internal/store"
)

// BenchmarkMessageToReply times a Slack mention to its posted reply, through the
// real binary with its embedded Temporal server and an instant scripted model.
func BenchmarkMessageToReply(b *testing.B) {
	tm := prepare(b, ownTemporal)
	tm.serve()
	tm.requireOnly(tm.mention(ana, "warm up"), "warm up")
	var toModel, toReply []time.Duration
	for b.Loop() {
		<-time.After(200 * time.Millisecond) // people do not talk in a closed loop
		thread := tm.mention(fmt.Sprint("U0PERSON", len(toReply)%10), "hello")
		tm.awaitReply(thread, "hello")
		requests := tm.model.Requests()
		toModel = append(toModel, requests[len(requests)-1].At.Sub(thread.At))
		toReply = append(toReply, tm.slack.Replies(thread)[0].At.Sub(thread.At))
	}
	for name, times := range map[string][]time.Duration{"model": toModel, "reply": toReply} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-p50-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, name+"-p95-ms")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkRouterPrompt sends 10,000 messages in bursts of ten, each of which the Router answers.
func BenchmarkRouterPrompt(b *testing.B) {
	tm := newTeam(b, settings{"budgets.day.tokens": 0})
	for burst := range 1000 {
		for i := range 10 {
			tm.ask(fmt.Sprintf("This is question %d of round %d, about as long as one in a chat.", i, burst))
		}
		tm.settle()
	}
	largest := 0
	for _, r := range tm.model.Requests() {
		largest = max(largest, r.Bytes)
	}
	used := read(tm, func(tx *store.Tx) store.Usage { return tx.Usage(store.Router) })
	b.ReportMetric(float64(tm.model.Requests()[0].Bytes), "first-bytes")
	b.ReportMetric(float64(largest), "largest-bytes")
	b.ReportMetric(100*float64(used.CachedTokens)/float64(used.PromptTokens), "%-repeated")
}
