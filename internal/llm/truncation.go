package llm

import "unicode"

const (
	// mostLettersPerToken is about twice what prose or code comes to.
	mostLettersPerToken = 8
	// smallestWindow is a number of tokens that every server holds.
	smallestWindow = 1024
)

// truncated reports whether the server counted fewer tokens than req's text can
// have. Images, echoes and schemas only add tokens, so they are left out.
func truncated(req Request, used Usage) bool {
	// Some servers count nothing, and some leave what was cached out of the prompt's count.
	if used.Cached >= used.Prompt {
		return false
	}
	size := letters(req.System)
	for _, t := range req.Tools {
		size += letters(t.Description)
	}
	for _, m := range req.Messages {
		size += letters(m.Text)
		for _, c := range m.Calls {
			size += letters(c.Args)
		}
	}
	fewest := size / mostLettersPerToken
	return fewest > smallestWindow && used.Prompt+used.Cached < fewest
}

// letters counts a run of spaces or punctuation, or of one character, as one:
// a single token can hold a whole indent or a ruled line.
func letters(text string) int {
	var count int
	var last rune
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) {
			r = ' '
		}
		if r != last {
			count++
		}
		last = r
	}
	return count
}
