package terms

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func FuzzTerms(f *testing.F) {
	f.Add(`Running "tests" AND price* ｆｕｌｌ 価格表をデプロイ 한국어 ไทย naïve's`)
	f.Fuzz(func(t *testing.T, text string) {
		indexed := OfText(text)
		for _, term := range indexed {
			require.True(t, term != "" && len(term) <= maxWord && utf8.ValidString(term), "%q", term)
			require.False(t, strings.ContainsAny(term, " \t\n\x00\"'\\*:&|!()^-"), "%q could be syntax in a query",
				term)
		}
		if len(indexed) < maxTerms {
			require.Subset(t, indexed, OfQuery(text), "a text is found by its own words")
		}
	})
}
