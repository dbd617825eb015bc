package github

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"superagent/internal/machine"
)

const (
	maxImages    = 4
	maxRedirects = 3
)

var (
	imageTag = regexp.MustCompile(`<img\s(?:[^>]*\s)?src="([^"]+)"`)
	// uploadHosts leaves out camo, through which GitHub relays images from anywhere.
	uploadHosts = []string{"private-user-images.githubusercontent.com", "user-images.githubusercontent.com"}
	imageTypes  = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
)

// Image is a picture that someone uploaded to GitHub.
type Image struct {
	MimeType string
	Content  []byte
}

// Images returns the uploaded pictures of the post at a path such as "issues/comments/1".
// With an error, it still returns those that it could read.
func (c *Client) Images(ctx context.Context, repo, path string) (images []Image, err error) {
	api, _, _ := c.API(repo)
	req, err := api.NewRequest(http.MethodGet, "repos/"+repo+"/"+path, nil)
	if err != nil {
		return nil, Failure("read a post's images", err)
	}
	// Only the HTML has signed addresses. Those in the Markdown need a browser's session.
	req.Header.Set("Accept", "application/vnd.github.html+json")
	var post struct {
		HTML string `json:"body_html"`
	}
	_, err = api.Do(ctx, req, &post)
	for _, tag := range imageTag.FindAllStringSubmatch(post.HTML, -1) {
		address, parseErr := url.Parse(html.UnescapeString(tag[1]))
		if parseErr != nil || !c.holdsUploads(address) || len(images) == maxImages {
			continue
		}
		if image, failed := c.download(ctx, address); failed != nil {
			err = errors.Join(err, failed)
		} else {
			images = append(images, image)
		}
	}
	return images, Failure("read a post's images", err)
}

func (c *Client) holdsUploads(u *url.URL) bool {
	return u.Scheme == "https" && slices.Contains(uploadHosts, u.Host) ||
		u.Scheme == c.base.Scheme && u.Host == c.base.Host
}

func (c *Client) download(ctx context.Context, address *url.URL) (Image, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return Image{}, err
	}
	plain := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if !c.holdsUploads(next.URL) || len(earlier) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := plain.Do(req)
	if err != nil {
		return Image{}, errors.Unwrap(err) // without the address, which is a secret
	}
	defer func() { _ = resp.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(resp.Body, machine.MaxImage+1))
	image := Image{http.DetectContentType(content), content}
	switch {
	case err != nil:
	case resp.StatusCode != http.StatusOK:
		err = errors.New(resp.Status)
	case len(content) > machine.MaxImage:
		err = fmt.Errorf("one is over the limit of %.1f MB", machine.MaxImage/1e6)
	case !slices.Contains(imageTypes, image.MimeType):
		err = fmt.Errorf("a model cannot look at %s", image.MimeType)
	}
	return image, err
}
