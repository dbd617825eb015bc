package fakegithub

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

const (
	uploadPath = "/user-attachments/assets/"
	signature  = "?v=1&jwt=signed"
)

var markdownImage = regexp.MustCompile(`!\[[^]]*]\(([^)]+)\)`)

// Upload stores a file, and returns the Markdown that shows it. That address needs a browser's session.
func (s *Server) Upload(content []byte) (markdown string) {
	s.locked(func() {
		markdown = fmt.Sprintf("![Image](%s%s%d)", s.http.URL, uploadPath, len(s.uploads))
		s.uploads = append(s.uploads, content)
	})
	return markdown
}

// post answers with a post, whose body is HTML with signed addresses if that was asked for.
func (c *call) post(post object, body string) answer {
	if c.Header.Get("Accept") != "application/vnd.github.html+json" {
		return ok(post)
	}
	var page strings.Builder
	for _, image := range markdownImage.FindAllStringSubmatch(body, -1) {
		address := image[1]
		if id, uploaded := strings.CutPrefix(address, c.s.http.URL+uploadPath); uploaded {
			address = c.s.http.URL + "/storage/" + id + signature
		}
		fmt.Fprintf(&page, `<p><a href="%s"><img alt="Image" src="%[1]s" style="max-width: 100%%;"></a></p>`,
			html.EscapeString(address))
	}
	delete(post, "body")
	post["body_html"] = page.String()
	return ok(post)
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	var content []byte
	s.locked(func() {
		if r.Header.Get("Authorization") != "" {
			s.violations = append(s.violations, "a token was sent for an upload")
		}
		id, err := strconv.Atoi(r.PathValue("id"))
		if err == nil && id >= 0 && id < len(s.uploads) && "?"+r.URL.RawQuery == signature {
			content = s.uploads[id]
		}
	})
	if content == nil {
		w.WriteHeader(http.StatusNotFound)
	}
	_, _ = w.Write(content)
}
