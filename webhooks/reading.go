package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"superagent/internal/extract"
	"superagent/internal/extract/doctype"
	"superagent/internal/machine"
	"superagent/internal/work"
)

const maxTextFile = 1 << 20

// readFile makes what it can of a file from a chat or a mail.
func readFile(ctx context.Context, name, mimeType string, data []byte) work.Shared {
	f := work.Shared{File: machine.File{Name: name, Data: data}}
	mimeType, _, _ = strings.Cut(mimeType, ";")
	seeming := http.DetectContentType(data)
	text, err := extract.Text(ctx, name, mimeType, data, extract.MaxText)
	switch {
	case text != "":
		f.Text, f.Document = text, true
	case !errors.Is(err, doctype.ErrOtherKind):
		f.Unread = err.Error()
	case isImage(seeming) && len(data) > machine.MaxImage:
		f.Unread = fmt.Sprintf("it is over the limit of %.1f MB for a picture", machine.MaxImage/1e6)
	case isImage(seeming):
		f.Image = &machine.Image{MimeType: seeming, Data: data}
	case !isText(mimeType) && !seemsText(seeming, data):
		f.Unread = "it is not text, a picture, or a PDF, Word or Excel file"
	case len(data) > maxTextFile:
		f.Unread = fmt.Sprintf("it is over the limit of %d MB for text", maxTextFile>>20)
	default:
		decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // it replaces bad bytes
		f.Text = string(decoded)
	}
	return f
}

func isImage(mimeType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mimeType)
}

func isText(mimeType string) bool {
	kind, subtype, _ := strings.Cut(mimeType, "/")
	return kind == "text" || slices.Contains([]string{
		"json", "xml", "yaml", "x-yaml", "toml", "sql", "javascript", "x-sh", "x-ndjson",
	}, subtype)
}

func seemsText(seeming string, data []byte) bool {
	return strings.Contains(seeming, "utf-16") || len(data) > 0 && utf8.Valid(data) && !bytes.Contains(data, []byte{0})
}
