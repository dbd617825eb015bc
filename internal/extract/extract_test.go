package extract

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superagent/internal/extract/doctype"
	"superagent/internal/testing/testkit"
)

// sample returns a file that LibreOffice, openpyxl, ReportLab or pypdf wrote.
func sample(t *testing.T, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

// wordFile has a body of one piece, many times.
func wordFile(t *testing.T, start, piece string, times int) []byte {
	return testkit.Word(t, start+strings.Repeat(piece, times))
}

func TestDocumentsAreReadByTheirContent(t *testing.T) {
	for name, want := range map[string]string{
		"report.pdf":     "第三季度的收入增长了百分之十二。\nThe office is efficient.\n• Buy bulbs\nItem Price\n台灯 42.50\n",
		"restricted.pdf": "[page 1]\n发票金额 128 元",
		"form.pdf":       "Name:\nAna Lima",
		"report.docx": "# Quarterly report\n第三季度的收入增长了百分之十二。\nThe office is efficient.\n- Buy bulbs\n" +
			"| Item | Price |\n| 台灯 | 42.50 |\nPay within 30 days.\nSecond page\n\n" +
			"[comments]\nAna: Agreed by phone\n\n[headers]\nLamp works",
		"sales.xlsx": "[sheet \"Sales\"]\n1 | Item | Day | Price | Share\n2 | 台灯 | 2026-03-04 | 42.5 | 25%\n" +
			"3 | Desk | 2026-03-05 14:30:00 | 100 | 75%\n6 | Total |  | 142.5 (=SUM(C2:C3))\n\n" +
			"[sheet \"备注\"]\n2 |  | two lines \\| here",
		"uncalculated.xlsx": "6 | Total |  | (=SUM(C2:C3))",
		"mac.xlsx":          "1 | 2026-03-04 | 09:05:00 | 30:00:00 | TRUE | -1234.5 | 0.3 | 13800138000\n\n[hidden sheet \"Old\"]",
	} {
		text, err := Text(t.Context(), "download", "application/octet-stream", sample(t, name), MaxText)
		require.NoError(t, err, name)
		assert.Contains(t, text, want, name)
	}
}

func TestAFileThatIsNotReadSaysWhy(t *testing.T) {
	var partial []string
	for name, c := range map[string]struct {
		data []byte
		why  string
	}{
		"scan.pdf":    {sample(t, "scan.pdf"), "may be a scan"},
		"locked.pdf":  {sample(t, "locked.pdf"), "it has a password"},
		"locked.xlsx": {sample(t, "locked.xlsx"), "it has a password, or is in the old"},
		"cut.pdf":     {sample(t, "report.pdf")[:300], "damaged"},
		"cut.docx":    {sample(t, "report.docx")[:3000], "damaged"},
		"open.docx":   {wordFile(t, "<document><p>", "", 0), "damaged"},
		"empty.docx":  {wordFile(t, "<document/>", "", 0), "it has no text"},
		"bomb.docx":   {testkit.WordBomb(t), "too large once it is unpacked"},
		"notes.txt":   {[]byte("A PDF starts with %PDF-."), doctype.ErrOtherKind.Error()},
		"login.docx":  {[]byte("<html>Sign in</html>"), doctype.ErrOtherKind.Error()},
	} {
		text, err := Text(t.Context(), name, "", c.data, MaxText)
		assert.ErrorContains(t, err, c.why, name)
		assert.Empty(t, text, name)
		if Partial(err) {
			partial = append(partial, name)
		}
	}
	assert.ElementsMatch(t, []string{"cut.pdf", "open.docx", "bomb.docx"}, partial,
		"those in which another program may find text")
}

// The next two take seconds of processor, so on a busy computer Text's time could run out first.

func TestAPDFOfManyPagesSaysHowManyHaveNoText(t *testing.T) {
	text, err := readApart(t.Context(), doctype.PDF, sample(t, "pages.pdf"), MaxText)
	require.NoError(t, err)
	assert.Contains(t, string(text),
		"one\n\n[page 3]\nthree\n\n[page 4]\nfour\n\n[pages with no text, which may be scans: 1 of 4]")
}

func TestAReaderIsEndedAtItsLimitOfMemory(t *testing.T) {
	text, err := readApart(t.Context(), doctype.Word, wordFile(t, `<a x="" `, `y="" `, 20<<20), MaxText)
	assert.ErrorContains(t, err, "too large once it is unpacked")
	assert.Empty(t, text)
}

func TestALongTextIsCutAndSaysSo(t *testing.T) {
	text, err := Text(t.Context(), "", "", wordFile(t, "", "<p><t>灯灯灯灯灯</t></p>", 100_000), MaxText)
	require.ErrorContains(t, err, "over the limit", "whoever needs all of it must be able to tell")
	assert.InDelta(t, MaxText, len(text), 100)
	assert.True(t, strings.HasSuffix(text, "灯\n[the rest is not read: its text is over the limit of 1 MB]"))
}

func TestASlowReaderIsEnded(t *testing.T) {
	slow := wordFile(t, "", "<a/>", 30<<20)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := Text(ctx, "", "", slow, MaxText)
	assert.ErrorIs(t, err, errSlow)
	assert.True(t, Partial(err))
	assert.Empty(t, readers)
}
