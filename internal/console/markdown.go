package console

import (
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"superagent/internal/service/richtext"
)

var converter = goldmark.New(
	goldmark.WithParser(richtext.NewParser()),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(
		util.Prioritized(links{}, 0),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 0),
		util.Prioritized(
			extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 0),
	)),
)

// markdown draws text from people and models.
func markdown(text string) (template.HTML, error) {
	if richtext.Costly(text) {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>"), nil
	}
	var out strings.Builder
	err := converter.Convert([]byte(text), &out)
	return template.HTML(out.String()), err
}

// links lets a link lead only to the web or to mail, and makes an image a link, so that nothing is fetched unasked.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, drawLink)
	}
}

func drawLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label string
	switch n := node.(type) {
	case *ast.Link:
		address = string(n.Destination)
	case *ast.Image:
		address = string(n.Destination)
		if !n.HasChildren() {
			label = address
		}
	case *ast.AutoLink:
		address, label = string(n.URL(source)), string(n.Label(source))
	}
	open, end := "", ""
	if to, err := url.Parse(address); err == nil && slices.Contains([]string{"http", "https", "mailto"}, to.Scheme) {
		open, end = `<a href="`+template.HTMLEscapeString(address)+`" target="_blank" rel="noreferrer">`, "</a>"
	}
	if entering {
		end = open + template.HTMLEscapeString(label)
	}
	_, err := w.WriteString(end)
	return ast.WalkContinue, err
}
