package policy

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

const (
	maxChatWords = 100
	// maxChatCharacters catches what has few spaces, such as a blob.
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

// wholeWord is what one word weighs, so that a character can be a part of one.
const wholeWord = 60

// Words measures how much a text says, in about the words that English would need. In most
// scripts a word is a run between spaces that holds a letter or a digit.
func Words(text string) int {
	weight, counted := 0, false
	for _, r := range text {
		switch share := shareOfWord(r); {
		case share > 0:
			weight, counted = weight+share, false
		case unicode.IsSpace(r):
			counted = false
		case !counted && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			weight, counted = weight+wholeWord, true
		}
	}
	return (weight + wholeWord - 1) / wholeWord
}

// shareOfWord weighs a letter of a script that puts no spaces between its words. Any other has no share.
func shareOfWord(r rune) int {
	switch {
	case r < utf8.RuneSelf || !unicode.IsLetter(r):
		return 0
	case unicode.Is(unicode.Han, r):
		return wholeWord * 3 / 5
	case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Myanmar, unicode.Tibetan), r == 'ー':
		return wholeWord / 3
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer):
		return wholeWord / 4
	}
	return 0
}
