package extract

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"superagent/internal/extract/doctype"
)

// maxPart is the size of a part, unpacked. The package zip holds a part to the size that it claims.
const maxPart = 256 << 20

// office is a Word or Excel file: a zip of parts in XML.
type office struct{ *zip.Reader }

func openOffice(data []byte) (office, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return office{}, doctype.ErrDamaged
	}
	return office{archive}, nil
}

// walk visits the tokens of the parts that match a pattern. A visitor may read on by itself.
func (o office) walk(pattern string, visit func(*xml.Decoder, xml.Token) error) error {
	for _, part := range doctype.Parts(o.Reader, pattern) {
		if part.UncompressedSize64 > maxPart {
			return errHuge
		}
		content, err := part.Open()
		if err != nil {
			return doctype.ErrDamaged
		}
		for d := xml.NewDecoder(content); err == nil; {
			var token xml.Token
			if token, err = d.Token(); err == nil {
				err = visit(d, token)
			}
		}
		content.Close()
		if !errors.Is(err, io.EOF) {
			return doctype.ErrDamaged
		}
	}
	return nil
}

// each decodes the elements with a name one at a time, so that a large part takes little memory.
func each[T any](o office, pattern, name string, visit func(T)) error {
	return o.walk(pattern, func(d *xml.Decoder, token xml.Token) error {
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != name {
			return nil
		}
		var element T
		err := d.DecodeElement(&element, &start)
		if err == nil {
			visit(element)
		}
		return err
	})
}

// inCell keeps a cell's text from looking like the next cell or row.
func inCell(text string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "|", `\|`)
}
