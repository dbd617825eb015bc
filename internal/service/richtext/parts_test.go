package richtext

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/service"
)

func drawn(lines []Line) string {
	var out []string
	for _, l := range lines {
		switch {
		case l.Fixed:
			out = append(out, "|"+Plain(l.Spans))
		case l.Quoted:
			out = append(out, ">"+sketch(l.Spans))
		default:
			out = append(out, sketch(l.Spans))
		}
	}
	return strings.Join(out, "\n")
}

var small = Dialect{Limit: 200, Size: func(lines []Line) int { return Length(drawn(lines)) }}

func TestBlocksBecomeLines(t *testing.T) {
	assert.Equal(t, "{b:Plan}\n1. a\n    • {i:b}\n2. \n|x\n\n>c\n>d\n\n|y\n\n|z",
		drawn(Lines(Parse("# Plan\n1. a\n   - *b*\n2. ```\n   x\n   ```\n\n> c\n> d\n\n```\ny\n```\n```\nz\n```"))))
}

func TestALongTextIsCutWithNothingLost(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("lamp ", 150), strings.Repeat("😀", 450), "**" + strings.Repeat("灯", 500) + "**",
		"```\n" + strings.Repeat("line\n", 150) + "```", "https://a.example/" + strings.Repeat("x", 300),
	} {
		parts, shown := small.Parts(service.Message{Text: text}), ""
		require.Greater(t, len(parts), 1)
		for i, p := range parts {
			assert.LessOrEqual(t, small.Size(p.Lines), small.Limit)
			assert.Equal(t, i == len(parts)-1, p.Main)
			assert.NotContains(t, drawn(p.Lines), "l:", "half an address is no link")
			for _, l := range p.Lines {
				shown += Plain(l.Spans)
				assert.Equal(t, text[0] == '`', l.Fixed)
				assert.False(t, text[0] == 'l' && !strings.HasPrefix(Plain(l.Spans), "lamp"), "a word stays whole")
			}
		}
		assert.Equal(t, strings.TrimSpace(strings.NewReplacer("*", "", "`", "", "\n", "").Replace(text)), shown)
	}
}

func TestAVeryLongTextIsAFile(t *testing.T) {
	text := strings.Repeat("lamp ", 1000)
	parts := small.Parts(service.Message{Text: text})
	require.Len(t, parts, 3)
	assert.Equal(t, text, parts[2].File.Text)
}

func TestCuttingDoesNotMeasureATextOverAndOver(t *testing.T) {
	for _, text := range []string{strings.Repeat("a\n", 20_000), strings.Repeat("lamp ", 40_000)} {
		measured := 0
		counting := Dialect{Limit: 2000, Size: func(lines []Line) int {
			size := small.Size(lines)
			measured += size
			return size
		}}
		counting.Parts(service.Message{Text: text})
		assert.Less(t, measured, 20*len(text))
	}
}

func TestNoButtonComesWithoutAllThatItApproves(t *testing.T) {
	for _, command := range []string{strings.Repeat("x", 151), "echo ```"} {
		parts := small.Parts(service.Message{Text: "May it?", Card: service.Card{Verbatim: command}})
		require.Len(t, parts, 2)
		assert.Equal(t, command, parts[0].File.Text)
		assert.True(t, parts[1].Main)
	}
	m := service.Message{Text: "First. " + strings.Repeat("so ", 62) + "Last.", Card: service.Card{Verbatim: "make\u202e"}}
	parts := small.Parts(m)
	require.Len(t, parts, 2)
	assert.Equal(t, `|make\u{202e}`, drawn(parts[1].Lines))
	assert.Regexp(t, `^First\..*\n…\n.*Last\.\n\n\|make`, drawn(small.Edit(m)))
	assert.LessOrEqual(t, small.Size(small.Edit(m)), small.Limit)
	assert.Equal(t, "|a", drawn(small.Edit(service.Message{Text: "```\na" + strings.Repeat("\n", 300) + "```"})))
}

func TestCuttingDoesNotCopyATextOverAndOver(t *testing.T) {
	d := Dialect{Limit: 200, Size: func(lines []Line) (size int) {
		for _, l := range lines {
			size++
			for _, s := range l.Spans {
				size += len(s.Text)
			}
		}
		return size
	}}
	allocated := func(text string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		d.Parts(service.Message{Text: text})
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	for _, piece := range []string{"lamp\n", "lamp ", "`a` b "} {
		assert.Less(t, allocated(strings.Repeat(piece, 16_000)), 6*allocated(strings.Repeat(piece, 4000)), piece)
	}
}
