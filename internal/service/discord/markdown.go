package discord

import (
	"regexp"
	"strings"

	"superagent/internal/service/richtext"
)

var dialect = richtext.Dialect{
	Limit: 2000, Size: func(lines []richtext.Line) int { return richtext.Length(markdown(lines)) },
}

// apart is invisible, and keeps two marks from being read as one.
const apart = "\u200b"

var (
	special = regexp.MustCompile("[\\\\*_~|`\\[\\]<]|^\\s*[>#-]")
	// bare finds an address that is no link, in which Discord would show the escapes.
	bare     = regexp.MustCompile(`:(//)`)
	language = regexp.MustCompile(`^[\w+-]{1,20}$`)
	ticks    = regexp.MustCompile("``+")
	brackets = strings.NewReplacer("<", "%3C", ">", "%3E")
)

// markdown writes lines as Discord reads them. Every character of the text stands for itself.
func markdown(lines []richtext.Line) string {
	var out []string
	for i, l := range lines {
		if !l.Fixed {
			out = append(out, styled(l))
			continue
		}
		if i == 0 || !lines[i-1].Fixed {
			out = append(out, "```"+language.FindString(l.Language))
		}
		out = append(out, loosened(richtext.Plain(l.Spans), 3))
		if i == len(lines)-1 || !lines[i+1].Fixed {
			out = append(out, "```")
		}
	}
	return strings.Join(out, "\n")
}

// loosened breaks up each run of backticks that could end a fence of n.
func loosened(code string, n int) string {
	return ticks.ReplaceAllStringFunc(code, func(run string) string {
		if len(run) < n {
			return run
		}
		return strings.Join(strings.Split(run, ""), apart)
	})
}

func styled(l richtext.Line) string {
	var out strings.Builder
	if l.Quoted {
		out.WriteString("> ")
	}
	for _, s := range l.Spans {
		text := span(s)
		last := out.String()[max(out.Len()-1, 0):]
		if strings.ContainsAny(last, "*~`") && strings.ContainsAny(text[:1], "*~`") {
			out.WriteString(apart)
		}
		out.WriteString(text)
	}
	return out.String()
}

// span gives code and links no other style, since a mark inside them could end it.
func span(s richtext.Span) string {
	switch {
	case s.Code && strings.Contains(s.Text, "`"):
		return "`` " + loosened(s.Text, 2) + " ``"
	case s.Code:
		return "`" + s.Text + "`"
	case s.Link && !strings.HasPrefix(s.Text, "mailto:"):
		return "<" + brackets.Replace(s.URL()) + ">"
	}
	text := special.ReplaceAllStringFunc(s.Text, func(found string) string {
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
	text = bare.ReplaceAllString(text, `\:$1`)
	words := strings.TrimSpace(text)
	marked := words
	for _, style := range []struct {
		on   bool
		mark string
	}{{s.Italic, "*"}, {s.Bold, "**"}, {s.Struck, "~~"}} {
		if style.on && words != "" {
			marked = style.mark + marked + style.mark
		}
	}
	return strings.Replace(text, words, marked, 1)
}
