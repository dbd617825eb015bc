package endpointagent

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"

	"superagent/internal/extract/doctype"
	"superagent/internal/machine"
)

// An archive is searched a piece at a time. Each begins with the end of the last, which is longer than any secret.
const (
	maxUnpacked = 256 << 20
	pieceSize   = 4 << 20
	pieceLap    = 128 << 10
)

var errHoldsSecret = errors.New("holds a secret, which read_file shows as " + machine.Mask +
	"; attach a copy without it")

// checkSendable looks for all that read_file would mask, since a mask would break a file.
// In what read_file does not read, it looks for the values that the machine knows.
func (a *Agent) checkSendable(ctx context.Context, t *task, f machine.File) error {
	d, _ := parseDocument(f.Name, f.Data, a.redactor.Find)
	if d.has(secret) || a.redactor.Knows(string(f.Data)) {
		return fmt.Errorf("%s %w", f.Name, errHoldsSecret)
	}
	if err := a.searchArchive(f.Data); err != nil {
		return fmt.Errorf("%s %w", f.Name, err)
	}
	if !doctype.IsDocument(f.Name, "", f.Data) {
		return nil
	}
	reading, err := a.options.Link.Read(ctx, t.call.ID, f)
	switch {
	case len(a.redactor.Find(reading.Text)) > 0:
		return fmt.Errorf("%s %w", f.Name, errHoldsSecret)
	case reading.Partial != "":
		return fmt.Errorf("%s %w", f.Name, unsearched(reading.Partial))
	}
	return err
}

func unsearched(why string) error {
	return fmt.Errorf("could not be searched for secrets to its end: %s", why)
}

// searchArchive looks inside a zip or a gzip. What is damaged, nobody else can unpack either.
func (a *Agent) searchArchive(data []byte) error {
	opens := []func() (io.ReadCloser, error){
		func() (io.ReadCloser, error) { return gzip.NewReader(bytes.NewReader(data)) },
	}
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		for _, part := range archive.File {
			opens = append(opens, part.Open)
		}
	}
	var total int64
	for _, open := range opens {
		part, err := open()
		if errors.Is(err, zip.ErrAlgorithm) {
			return unsearched("it is packed by another method than deflate")
		}
		var piece bytes.Buffer
		for err == nil {
			piece.Next(max(piece.Len()-pieceLap, 0))
			var n int64
			n, err = io.CopyN(&piece, part, pieceSize)
			total += n
			switch {
			case a.redactor.Knows(piece.String()):
				return errHoldsSecret
			case total > maxUnpacked:
				return unsearched("it unpacks to over " + machine.FileSize(maxUnpacked))
			}
		}
	}
	return nil
}
