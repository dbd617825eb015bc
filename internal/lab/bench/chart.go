package bench

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// Chart is a line chart. Both axes start at zero, or a logarithmic one at 1.
type Chart struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	X      string   `json:"x"`
	Y      string   `json:"y"`
	LogX   bool     `json:"log_x,omitempty"`
	Series []Series `json:"series"`
}

// Series is one line.
type Series struct {
	Name   string       `json:"name"`
	Points [][2]float64 `json:"points"`
}

func (s *Series) add(x, y float64) { s.Points = append(s.Points, [2]float64{x, y}) }

const (
	chartWidth, chartHeight                = 760, 380
	plotLeft, plotRight, plotTop, plotFoot = 60.0, 590.0, 40.0, 330.0
)

// Lines often lie on each other, so they differ in dashes as well as colour.
var strokes = []string{
	`stroke="#555"`, `stroke="#0072b2"`, `stroke="#e69f00" stroke-dasharray="7 4"`,
	`stroke="#cc79a7" stroke-dasharray="12 3"`, `stroke="#009e73" stroke-dasharray="2 3"`,
}

// ticks are round values from zero to at least most.
func ticks(most float64) []float64 {
	step := math.Pow(10, math.Floor(math.Log10(most/5)))
	for _, times := range []float64{2, 2.5, 2} {
		if most/step > 7 {
			step *= times
		}
	}
	list := []float64{0}
	for list[len(list)-1] < most {
		list = append(list, step*float64(len(list)))
	}
	return list
}

func (c Chart) svg() string {
	mostX, mostY := 1.0, 1.0
	for _, s := range c.Series {
		for _, p := range s.Points {
			mostX, mostY = max(mostX, p[0]), max(mostY, p[1])
		}
	}
	xs, ys, along := ticks(mostX), ticks(mostY), func(x float64) float64 { return x }
	if c.LogX {
		for xs, along = []float64{1, 10}, math.Log10; xs[len(xs)-1] < mostX; {
			xs = append(xs, 10*xs[len(xs)-1])
		}
	}
	atX := func(x float64) float64 { return plotLeft + (plotRight-plotLeft)*along(x)/along(xs[len(xs)-1]) }
	atY := func(y float64) float64 { return plotFoot - (plotFoot-plotTop)*y/ys[len(ys)-1] }

	var out strings.Builder
	write := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	label := func(x, y float64, anchor, text string) {
		write(`<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
	}
	write(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" `+
		`role="img">`, chartWidth, chartHeight)
	write(`<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`, html.EscapeString(c.Title))
	label(plotLeft, plotTop-18, "start", c.Title)
	for _, y := range ys {
		write(`<path d="M%.1f %.1fH%.1f" stroke="#ddd"/>`, plotLeft, atY(y), plotRight)
		label(plotLeft-8, atY(y)+4, "end", amount(y, ""))
	}
	for _, x := range xs {
		label(atX(x), plotFoot+18, "middle", amount(x, ""))
	}
	label((plotLeft+plotRight)/2, plotFoot+40, "middle", c.X)
	write(`<text transform="translate(18 %.1f) rotate(-90)" text-anchor="middle">%s</text>`,
		(plotTop+plotFoot)/2, html.EscapeString(c.Y))
	for i, s := range c.Series {
		var points []string
		for _, p := range s.Points {
			points = append(points, fmt.Sprintf("%.1f,%.1f", atX(p[0]), atY(p[1])))
		}
		stroke, legend := strokes[i%len(strokes)], plotTop+10+22*float64(i)
		write(`<polyline points="%s" fill="none" stroke-width="2" %s/>`, strings.Join(points, " "), stroke)
		write(`<path d="M%.1f %.1fh26" stroke-width="2" %s/>`, plotRight+12, legend, stroke)
		label(plotRight+44, legend+4, "start", s.Name)
	}
	write(`</svg>`)
	return out.String()
}
