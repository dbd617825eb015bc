package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"superagent/internal/service"
	"superagent/webhooks"
)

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

func (f File) shared() webhooks.File {
	if f.Mode == "snippet" {
		f.MimeType = "text/plain"
	}
	return webhooks.File{Name: cmp.Or(f.Name, f.ID), MimeType: f.MimeType, Size: f.Size}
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

// Download returns a file's content.
func (c *Client) Download(ctx context.Context, f File) (io.ReadCloser, error) {
	if !strings.HasSuffix("."+hostOf(f.URL), "."+c.host) {
		return nil, &service.Error{Err: errors.New("it is not kept by Slack"), Final: true}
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
		return nil, failed
	}
	return io.NopCloser(&content), nil
}
