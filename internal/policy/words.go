package policy

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

const (
	maxChatWords = 100
	// maxChatCharacters catches what has few spaces: a blob, or a script such as Thai.
	maxChatCharacters = 2000
)

// CheckChat refuses text that is too long for a chat.
func CheckChat(text string) error {
	if n := Words(text); n > maxChatWords {
		return fmt.Errorf("it has %d words, and a chat reply may have %d", n, maxChatWords)
	}
	if n := utf8.RuneCountInString(text); n > maxChatCharacters {
		return fmt.Errorf("it has %d characters, and a chat reply may have %d", n, maxChatCharacters)
	}
	return nil
}

// Words counts as word processors do: each Chinese or Japanese character is a
// word, and so is each other run between spaces that holds a letter or a digit.
func Words(text string) (n int) {
	counted := false
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			n, counted = n+1, false
		case unicode.IsSpace(r):
			counted = false
		case !counted && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			n, counted = n+1, true
		}
	}
	return n
}
