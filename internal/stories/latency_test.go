package stories

import (
	"fmt"
	"slices"
	"testing"
	"time"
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
