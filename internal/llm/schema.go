package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	// longestRules bounds the text in which a repaired schema's removed rules are given to the model.
	longestRules = 2000
	// mostParts bounds the search for properties, since references can go in circles.
	mostParts = 200
)

var (
	// notAtTheTop are the keywords that OpenAI or Anthropic refuses at the top of a tool's schema.
	notAtTheTop = []string{"$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "enum", "const"}

	errNoSchema  = errors.New("its machine could not pass its schema on")
	errNotObject = errors.New("its arguments are not a JSON object")
)

// schema is someone else's JSON Schema, in which any keyword may hold anything.
type schema = map[string]any

// repaired returns t with a schema of the form that providers demand: a plain object with properties.
// The new schema only ever allows more, and the tool's server still checks a call against its own.
func repaired(t Tool) (_ Tool, changed bool, err error) {
	if !present(t.Schema) {
		return t, false, errNoSchema
	}
	var root schema
	decoder := json.NewDecoder(bytes.NewReader(t.Schema))
	decoder.UseNumber()
	if decoder.Decode(&root) != nil || !mayBe(root, "object") {
		return t, false, errNotObject
	}
	before, _ := json.Marshal(root) // It was decoded from JSON.
	rules := flatten(root)
	fillGaps(root)
	after, _ := json.Marshal(root)
	if bytes.Equal(before, after) {
		return t, false, nil
	}
	t.Schema = after
	t.Description = strings.TrimSpace(t.Description + "\n\n" + repairNote(rules))
	return t, true, nil
}

func repairNote(rules schema) string {
	const note = "This tool's schema was repaired to a form that model providers take."
	text, _ := json.Marshal(rules)
	switch {
	case len(rules) == 0:
		return note
	case len(text) > longestRules:
		return note + " Its server may refuse some combinations of arguments."
	}
	return note + " The arguments must also fit: " + string(text)
}

// flatten makes root a plain object with the properties of all its parts, and returns the rules that it took out.
func flatten(root schema) (rules schema) {
	properties := schema{}
	for _, part := range partsOf(root) {
		own, _ := part["properties"].(schema)
		for name, property := range own {
			properties[name] = either(properties[name], property)
		}
	}
	rules = schema{}
	for _, keyword := range notAtTheTop {
		if rule, found := root[keyword]; found {
			rules[keyword] = rule
			delete(root, keyword)
		}
	}
	root["type"], root["properties"] = "object", properties
	return rules
}

// partsOf lists root and the schemas that it is made of.
func partsOf(root schema) []schema {
	parts := []schema{root}
	for i := 0; i < min(len(parts), mostParts); i++ {
		part := parts[i]
		parts = append(parts, schemasIn(target(root, part["$ref"]), part["allOf"], part["anyOf"], part["oneOf"])...)
		parts = append(parts, schemasIn(part["then"], part["else"])...)
	}
	return parts[:min(len(parts), mostParts)]
}

// target follows a reference such as #/$defs/Page, and returns nil for one that leads elsewhere.
func target(root schema, ref any) any {
	text, _ := ref.(string)
	path, local := strings.CutPrefix(text, "#/")
	if !local {
		return nil
	}
	var at any = root
	for key := range strings.SplitSeq(path, "/") {
		parent, _ := at.(schema)
		at = parent[key]
	}
	return at
}

// either returns a schema that allows what a or b does.
func either(a, b any) any {
	if a == nil {
		return b
	}
	choices := []any{a}
	if union, _ := a.(schema); len(union) == 1 {
		if listed, ok := union["anyOf"].([]any); ok {
			choices = listed
		}
	}
	if reflect.DeepEqual(a, b) || slices.ContainsFunc(choices, func(c any) bool { return reflect.DeepEqual(c, b) }) {
		return a
	}
	return schema{"anyOf": append(slices.Clone(choices), b)}
}

// fillGaps mends, at any depth, an array with no items and the nulls that servers write for empty lists.
func fillGaps(s schema) {
	for _, keyword := range []string{"required", "properties", "items"} {
		if s[keyword] == nil {
			delete(s, keyword)
		}
	}
	if s["type"] != nil && mayBe(s, "array") && s["items"] == nil {
		s["items"] = schema{}
	}
	inner := schemasIn(s["items"], s["prefixItems"], s["additionalProperties"], s["allOf"], s["anyOf"], s["oneOf"])
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		named, _ := s[keyword].(schema)
		inner = append(inner, schemasIn(slices.Collect(maps.Values(named))...)...)
	}
	for _, child := range inner {
		fillGaps(child)
	}
}

// mayBe reports whether the type of s allows a value of this kind.
func mayBe(s schema, kind string) bool {
	kinds, _ := s["type"].([]any)
	return s["type"] == nil || s["type"] == kind || slices.Contains(kinds, any(kind))
}

// schemasIn picks the schemas out of values, each of which may be one, a list of them, or anything else.
func schemasIn(values ...any) (found []schema) {
	for _, value := range values {
		switch value := value.(type) {
		case schema:
			found = append(found, value)
		case []any:
			found = append(found, schemasIn(value...)...)
		}
	}
	return found
}
