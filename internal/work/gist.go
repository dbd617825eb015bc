package work

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"superagent/internal/store"
	"superagent/internal/view"
)

// Results are compared while other writers wait, so only this much of each is looked through.
const (
	comparedHead = 200
	comparedTail = 800
	comparedLine = 2000
)

// noise is what differs between two runs that came to the same.
// Other numbers stay: "3 failed" after "4 failed" is news.
var noise = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`\b(\d[\d.,:]* ?([nµum]?s|secs?|(milli)?seconds?|m|mins?|minutes?|h) ?)+\b`, // 0.31s, 1m 2s
	`\b(duration|elapsed|time|took)\w*\W{1,3}\d[\d.:]*( ?[a-z]{1,7}\b)?`,        // duration_ms: 12.5
	`(\d{4}[-/]\d\d[-/]\d\d[T _]?)?\d\d?[:_]\d\d[:_]\d\d([.,_]\d+)?`,            // a time of day
	`\b1\d{9}(\d{3}){0,3}(\.\d+)?\b`,                                            // Unix time
	`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{6,}`,            // a UUID, an address
	`\b(job|task|trg|thr|rep|post|note|apr)_[a-z2-7]{10}\b`,                     // our own ids
	`(\b(pid|process|goroutine|seed|localhost|127\.0\.0\.1)|\(node)\W{1,3}\d+`,
	`\btmp[._-]?\w{6,}|\b(go-build|pytest-)\d+|/Test\w+\d{6,}`, // temporary files
}, "|"))

var hexadecimal = regexp.MustCompile(`\b[0-9a-f]{7,}\b`)

// gist is a text without its timings and ids. Its lines are sorted, since parallel tests end in any order.
func gist(text string) string {
	lines := strings.Split(text, "\n")
	if len(lines) > comparedHead+comparedTail {
		lines = slices.Delete(lines, comparedHead, len(lines)-comparedTail)
	}
	for i, line := range lines {
		if len(line) <= comparedLine {
			lines[i] = hexadecimal.ReplaceAllStringFunc(noise.ReplaceAllString(line, "#"), hideHash)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func hideHash(word string) string {
	if strings.ContainsAny(word, "abcdef") {
		return "#"
	}
	return word
}

// resultOf returns the gist of what came of a call, whether that was told at once or came as mail.
func resultOf(tx *store.Tx, c store.Call) (result string, known bool) {
	if c.State != store.Finished {
		return "", false
	}
	if c.Outcome != "" {
		return gist(c.Outcome + "\n" + c.Output), true
	}
	var told view.Line
	if c.Tool != "delegate" || c.Failed || json.Unmarshal([]byte(c.Told), &told) != nil {
		return gist(strings.ReplaceAll(c.Told, `\n`, "\n")), true
	}
	report, known := tx.Reports.Last(told.ID, store.Done, store.Failed, store.Cancelled)
	return gist(report.Text), known
}
