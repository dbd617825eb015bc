package endpointagent

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// splice puts text in the place of the bytes from one offset to another.
type splice struct {
	from, to int
	text     string
}

// splicesBetween returns the least changes that turn before into after.
func splicesBetween(before, after string) (splices []splice) {
	old, fresh := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	starts := []int{0}
	for i, line := range old {
		starts = append(starts, starts[i]+len(line))
	}
	numbers := map[string]rune{}
	for _, d := range differences(numberLines(old, numbers), numberLines(fresh, numbers)) {
		if d.End-d.Start != d.ReplEnd-d.ReplStart {
			removed, added := strings.Join(old[d.Start:d.End], ""), strings.Join(fresh[d.ReplStart:d.ReplEnd], "")
			splices = append(splices, narrowed(removed, added, starts[d.Start]))
			continue
		}
		for i := d.Start; i < d.End; i++ {
			if line := fresh[d.ReplStart+i-d.Start]; line != old[i] {
				splices = append(splices, narrowed(old[i], line, starts[i]))
			}
		}
	}
	return splices
}

// numberLines gives equal lines equal numbers.
func numberLines(lines []string, numbers map[string]rune) []rune {
	numbered := make([]rune, len(lines))
	for i, line := range lines {
		if numbers[line] == 0 {
			numbers[line] = rune(len(numbers) + 1)
		}
		numbered[i] = numbers[line]
	}
	return numbered
}

// differences first sets the common ends aside, so that a change among equal lines stays where it was made.
func differences(a, b []rune) (found []lcs.Diff) {
	head, tail := commonEnds(a, b)
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	if len(a)+len(b) == 0 {
		return nil
	}
	for _, d := range lcs.DiffRunes(a, b) {
		parts := []lcs.Diff{{End: d.End - d.Start, ReplEnd: d.ReplEnd - d.ReplStart}}
		// After a hundred differences, the library calls all the rest one.
		if parts[0].End < len(a) {
			parts = differences(a[d.Start:d.End], b[d.ReplStart:d.ReplEnd])
		}
		at, to := head+d.Start, head+d.ReplStart
		for _, p := range parts {
			found = append(found, lcs.Diff{
				Start: at + p.Start, End: at + p.End, ReplStart: to + p.ReplStart, ReplEnd: to + p.ReplEnd,
			})
		}
	}
	return found
}

// narrowed leaves out the characters with which both texts start and end.
func narrowed(before, after string, offset int) splice {
	head, tail := commonEnds([]byte(before), []byte(after))
	for head > 0 && head < len(before) && !utf8.RuneStart(before[head]) {
		head--
	}
	for tail > 0 && !utf8.RuneStart(before[len(before)-tail]) {
		tail--
	}
	return splice{from: offset + head, to: offset + len(before) - tail, text: after[head : len(after)-tail]}
}

func commonEnds[T comparable](a, b []T) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
