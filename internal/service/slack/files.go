package slack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"superagent/internal/machine"
	"superagent/internal/service"
)

const maxText = 1 << 20

// File is a file shared with a message.
type File struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	MimeType string `json:"mimetype"`
	Mode     string `json:"mode"`
	URL      string `json:"url_private"`
	Size     int    `json:"size"`
	Access   string `json:"file_access"`
}

// IsText reports whether a model could read the file.
func (f File) IsText() bool {
	kind, subtype, _ := strings.Cut(f.MimeType, "/")
	return f.Mode == "snippet" || kind == "text" ||
		slices.Contains([]string{
			"json", "xml", "yaml", "x-yaml", "toml", "sql", "javascript", "x-sh", "x-ndjson",
		}, subtype)
}

// IsImage reports whether a model that can see could look at the file.
func (f File) IsImage() bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, f.MimeType)
}

// Describe fills in a file that an event gives by its id alone, as in a channel shared with another workspace.
func (c *Client) Describe(ctx context.Context, f File) (File, error) {
	if f.Access != "check_file_info" {
		return f, nil
	}
	info, _, _, err := c.api.GetFileInfoContext(ctx, f.ID, 1, 1)
	if err != nil {
		return f, failure("files.info", err)
	}
	return File{
		ID: f.ID, Name: info.Name, MimeType: info.Mimetype, Mode: info.Mode, URL: info.URLPrivate, Size: info.Size,
	}, nil
}

// Download returns a file's content: an image as it is, and text as UTF-8.
func (c *Client) Download(ctx context.Context, f File) (string, error) {
	limit := maxText
	if f.IsImage() {
		limit = machine.MaxImage
	}
	if f.Size > limit {
		return "", &service.Error{Err: fmt.Errorf("it is over the limit of %.2g MB", float64(limit)/1e6), Final: true}
	}
	if !strings.HasSuffix("."+hostOf(f.URL), "."+c.host) {
		return "", &service.Error{Err: errors.New("it is not kept by Slack"), Final: true}
	}
	var content bytes.Buffer
	if err := c.api.GetFileContext(ctx, f.URL, &content); err != nil {
		failed := failure("download", err)
		// What is neither the network's fault nor Slack's is a file that the app may not read.
		_, network := errors.AsType[interface {
			error
			Timeout() bool
		}](err)
		failed.Final = failed.Final || (!network && !failed.Settled)
		return "", failed
	}
	if f.IsImage() {
		return content.String(), nil
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content.String())
	if err != nil {
		return "", &service.Error{Err: err, Final: true}
	}
	return text, nil
}
