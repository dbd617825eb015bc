package console

import (
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// converter has no parser for HTML, so a tag is only text.
var converter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })...),
		parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })...),
	)),
	goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
)

const maxCells = 5000

var deeplyNested = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){21}`)

// costly reports whether a short text could make a vast page. A table's short rows are filled out to its width.
func costly(text string) bool {
	var width, cells int
	for line := range strings.Lines(text) {
		if strings.Trim(line, " \t\r\n") == "" {
			width = 0
		}
		width = max(width, strings.Count(line, "|"))
		cells += width
	}
	return cells > maxCells || deeplyNested.MatchString(text)
}

// markdown draws text from people and models.
func markdown(text string) (template.HTML, error) {
	if costly(text) {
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
		if address = string(n.Destination); !n.HasChildren() {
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
