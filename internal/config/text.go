package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSuspects is how many lines are tried as the cause of a syntax error, each at the cost of a parse.
const maxSuspects = 200

// ReadYAML returns a file that a person wrote. If an editor or a web page has put into it what
// would make it fail, or mean something other than it seems to, the error names the line and the cause.
func ReadYAML(r io.Reader) ([]byte, error) {
	return readChecked(r, func(text []byte) error { return yaml.Unmarshal(text, new(yaml.Node)) })
}

func readJSON(r io.Reader) ([]byte, error) {
	return readChecked(r, func(text []byte) error {
		err := json.Unmarshal(text, new(json.RawMessage))
		if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d: %w", strings.Count(string(text[:max(wrong.Offset-1, 0)]), "\n")+1, err)
		}
		return err
	})
}

func readText(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, encoding.BOMOverride(transform.Nop)), maxFile+1))
	if len(text) > maxFile {
		return nil, fmt.Errorf("it is over the limit of %d MB", maxFile>>20)
	}
	return text, err
}

func readChecked(r io.Reader, syntax func([]byte) error) ([]byte, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	all := lines(strings.Split(string(text), "\n"))
	i := slices.IndexFunc(all, func(line string) bool {
		return !utf8.ValidString(line) || strings.Contains(line, "\x00")
	})
	if i >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", i+1)
	}
	if err := syntax(text); err != nil {
		return nil, all.explain(err, syntax)
	}
	var root yaml.Node
	_ = yaml.Unmarshal(text, &root) // JSON is YAML too, but for a few escapes
	return text, all.check(&root, nil)
}

// lines are a file's.
type lines []string

// explain blames the first line whose retyping changes the parser's mind, since
// the parser often names another line, and such characters are harmless in most places.
func (all lines) explain(failure error, syntax func([]byte) error) error {
	if i := slices.IndexFunc(all, func(line string) bool { return strings.HasPrefix(line, "```") }); i >= 0 {
		return fmt.Errorf("line %d is a Markdown code fence; delete it", i+1)
	}
	suspects := []func(rune) bool{isTab, isInvisible}
	if syntax([]byte(retype(all.String(), isMistyped))) == nil {
		suspects = append(suspects, isLookalike) // else, retyping the punctuation of prose could make a new error
	}
	retyped, tried := slices.Clone(all), 0
	for i, line := range all {
		for _, wrong := range suspects {
			if tried == maxSuspects || !strings.ContainsFunc(retyped[i], wrong) ||
				strings.HasPrefix(strings.TrimLeft(line, " "), "#") {
				continue
			}
			retyped[i], tried = retype(retyped[i], wrong), tried+1
			if err := syntax([]byte(retyped.String())); err == nil || err.Error() != failure.Error() {
				return all.blame(i+1, wrong)
			}
		}
	}
	return failure
}

func (all lines) String() string { return strings.Join(all, "\n") }

// check finds what the parser took for part of a key or a value, where a reader sees only space or quotes.
func (all lines) check(node *yaml.Node, path []string) error {
	for i, child := range node.Content {
		inner := path
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			inner = append(slices.Clip(path), strings.ToLower(node.Content[i-1].Value))
		} else if node.Kind == yaml.MappingNode {
			inner = nil // a key is never prose
		}
		if err := all.check(child, inner); err != nil {
			return err
		}
	}
	if node.Kind != yaml.ScalarNode || slices.Contains(path, "prompts") || slices.Contains(path, "text") {
		return nil
	}
	quoted := node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	isName := slices.Equal(path, []string{"people", "name"})
	first, _ := utf8.DecodeRuneInString(node.Value)
	switch {
	case strings.TrimFunc(node.Value, isInvisible) != node.Value,
		!quoted && !isName && strings.ContainsFunc(node.Value, isInvisible):
		return all.blame(node.Line, isInvisible)
	case !quoted && isCurly(first):
		return all.blame(node.Line, isCurly)
	}
	return nil
}

// blame names the first wrong character from a line on.
// It finds none if that was written as an escape, and so on purpose.
func (all lines) blame(from int, wrong func(rune) bool) error {
	for n := from; n <= len(all); n++ {
		if i := strings.IndexFunc(all[n-1], wrong); i >= 0 {
			r, _ := utf8.DecodeRuneInString(all[n-1][i:])
			return fmt.Errorf("line %d, column %d has %s", n, utf8.RuneCountInString(all[n-1][:i])+1, advice(r))
		}
	}
	return nil
}

func advice(r rune) string {
	switch {
	case r == '\t':
		return "a tab; indent with spaces"
	case r == '\u00a0':
		return "a no-break space (U+00A0), as text copied from a web page does; type a plain space"
	case unicode.Is(unicode.Zs, r):
		return fmt.Sprintf("a special space (%U); type a plain one", r)
	case isInvisible(r):
		return fmt.Sprintf("an invisible character (%U); delete it", r)
	case isCurly(r):
		return fmt.Sprintf("a curly quote (%c); type a straight one", r)
	}
	return fmt.Sprintf("a full-width %c; type %s", r, strings.TrimSpace(punctuation[r]))
}

func isTab(r rune) bool       { return r == '\t' }
func isInvisible(r rune) bool { return r != ' ' && unicode.In(r, unicode.Zs, unicode.Cf) }
func isCurly(r rune) bool     { return strings.ContainsRune("“”„‘’", r) }
func isLookalike(r rune) bool { return punctuation[r] != "" }
func isMistyped(r rune) bool  { return isTab(r) || isInvisible(r) || isLookalike(r) }

var punctuation = map[rune]string{'“': `"`, '”': `"`, '„': `"`, '‘': "'", '’': "'", '：': ": ", '，': ","}

// retype returns text with each wrong character typed as what it looks like.
func retype(text string, wrong func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case !wrong(r):
			out.WriteRune(r)
		case isTab(r):
			out.WriteString("  ")
		case unicode.Is(unicode.Zs, r):
			out.WriteString(" ")
		default:
			out.WriteString(punctuation[r])
		}
	}
	return out.String()
}
