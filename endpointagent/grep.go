package endpointagent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"superagent/endpointagent/internal/redact"
	"superagent/internal/machine"
)

const (
	maxMatches   = 200
	maxMatchLine = 300
	maxContext   = 100
	// maxSearched is the largest file that is searched.
	maxSearched = 64 << 20
)

// grep looks for lines in the files of a search.
type grep struct {
	pattern   *regexp.Regexp
	context   int
	namesOnly bool
	redactor  redact.Redactor
}

func (a *Agent) planGrep(t *task, args machine.GrepArgs) (action, error) {
	if args.IgnoreCase {
		args.Pattern = "(?i)" + args.Pattern
	}
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return action{}, fmt.Errorf("bad pattern: %w", err)
	}
	if tree, _ := syntax.Parse(args.Pattern, syntax.Perl); needsLineBreak(tree) {
		return action{},
			errors.New(`lines are searched one at a time, without their \n or \r; use context, or a command`)
	}
	if args.Context < 0 || args.Context > maxContext {
		return action{}, fmt.Errorf("context must be from 0 to %d lines", maxContext)
	}
	g := grep{pattern: pattern, context: args.Context, namesOnly: args.NamesOnly, redactor: a.redactor}
	return a.planSearch(t, args.Path, args.Glob, g.scan)
}

func needsLineBreak(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral {
		return strings.ContainsAny(string(re.Rune), "\r\n")
	}
	optional := re.Op == syntax.OpQuest || re.Op == syntax.OpStar
	return !optional && slices.ContainsFunc(re.Sub, needsLineBreak)
}

func (g grep) scan(s *search, name string, mode fs.FileMode) error {
	d, err := g.load(s.root, name)
	switch {
	case !mode.IsRegular():
		s.skip(name, "a link or a special file")
	case errors.Is(err, errBinary):
		s.skip(name, "binary")
	case errors.Is(err, errOutsize):
		s.skip(name, fmt.Sprintf("over the limit of %d MB", maxSearched>>20))
	case err != nil:
		s.skip(name, "unreadable")
	case d.isPointer():
		s.skip(name, "kept in Git LFS, and not here")
	case g.anyLine(d.shown):
		if g.namesOnly {
			return s.addName(name)
		}
		return g.quote(s, s.shown(name), d.shown)
	case d.has(rawBytes) && !isASCII(g.pattern.String()):
		s.skip(name, "not UTF-8, so that only ASCII can be found")
	case d.has(secret):
		s.masked = append(s.masked, s.shown(name))
	}
	return nil
}

// load masks a file before it is searched, or a pattern could spell a secret out.
func (g grep) load(root *os.Root, name string) (document, error) {
	content, err := loadBytes(root, name, maxSearched)
	if err != nil {
		return document{}, err
	}
	return parseDocument(name, content, g.redactor.Find)
}

func (g grep) anyLine(text string) bool {
	for line := range strings.Lines(text) {
		if g.pattern.MatchString(strings.TrimRight(line, "\r\n")) {
			return true
		}
	}
	return false
}

// quote writes as grep -n does: "name:2:" before a match, "name-3-" before context, and "--" between stretches.
func (g grep) quote(s *search, name, text string) error {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	next, until := 0, -1 // the first line not yet written, and the last that follows a match closely enough
	for i, line := range lines {
		at := g.pattern.FindStringIndex(line)
		if at == nil && i > until {
			continue
		}
		if s.out.Len() > maxRead || (at != nil && s.matches == maxMatches) {
			return errEnough
		}
		if at == nil {
			s.say("%s-%d-%s", name, i+1, around(line, 0))
			next = i + 1
			continue
		}
		from := max(i-g.context, next)
		if g.context > 0 && s.matches > 0 && (next == 0 || from > next) {
			s.say("--")
		}
		for ; from < i; from++ {
			s.say("%s-%d-%s", name, from+1, around(lines[from], 0))
		}
		s.say("%s:%d:%s", name, i+1, around(line, at[0]))
		s.matches, next, until = s.matches+1, i+1, i+g.context
	}
	return nil
}

// around cuts a long line down to the part that holds a position.
func around(line string, at int) string {
	if len(line) <= maxMatchLine || at < maxMatchLine/2 {
		return clip(line, maxMatchLine)
	}
	from := at - maxMatchLine/3
	return fmt.Sprintf("[%d bytes left out] %s", from, clip(strings.ToValidUTF8(line[from:], ""), maxMatchLine))
}
