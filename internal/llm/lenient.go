package llm

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Mend gives arguments the types that the tool's schema asks for, wherever the meaning is plain:
// "1" for 1, "true" for true, a list written as a string. The rest is left for the tool to refuse.
func (t Tool) Mend(args string) string {
	var root schema
	if json.Unmarshal(t.Schema, &root) != nil || !json.Valid([]byte(args)) {
		return args
	}
	return string(mended(root, root, json.RawMessage(strings.TrimSpace(args)), 0))
}

// deepestMend bounds the work, since a schema may refer to itself.
const deepestMend = 20

// mended returns value itself if it needs no change.
func mended(root, s schema, value json.RawMessage, depth int) json.RawMessage {
	forms := formsOf(root, s)
	if depth > deepestMend || string(value) == "null" || len(forms) == 0 {
		return value
	}
	// A value that one form takes as it is must not be bent to fit another.
	for _, form := range forms {
		if mayBe(form, typeOf(value)) || typeOf(value) == "integer" && mayBe(form, "number") {
			return mendedWithin(root, form, value, depth)
		}
	}
	for _, form := range forms {
		if converted := convert(form, value); converted != nil {
			return mendedWithin(root, form, converted, depth)
		}
	}
	return value
}

// formsOf lists the alternatives that s allows.
func formsOf(root, s schema) (forms []schema) {
	choices := schemasIn(s["anyOf"], s["oneOf"])
	if len(choices) == 0 || s["type"] != nil {
		choices = []schema{s}
	}
	for _, choice := range choices {
		if named, found := target(root, choice["$ref"]).(schema); found {
			choice = named
		}
		forms = append(forms, choice)
	}
	return forms
}

// mendedWithin mends the fields of an object, or the items of a list.
func mendedWithin(root, s schema, value json.RawMessage, depth int) json.RawMessage {
	changed := false
	mend := func(rule any, part json.RawMessage) json.RawMessage {
		inner, _ := rule.(schema)
		result := mended(root, inner, part, depth+1)
		changed = changed || !slices.Equal(result, part)
		return result
	}
	var whole []byte
	switch typeOf(value) {
	case "object":
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(value, &fields) // It is valid JSON, and so is all that is made of it.
		properties, _ := s["properties"].(schema)
		for name, field := range fields {
			fields[name] = mend(properties[name], field)
		}
		whole = plainJSON(fields)
	case "array":
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items)
		for i, item := range items {
			items[i] = mend(s["items"], item)
		}
		whole = plainJSON(items)
	}
	if !changed {
		return value
	}
	return whole
}

// convert returns value as the type that s asks for, or nil.
func convert(s schema, value json.RawMessage) json.RawMessage {
	kind, text := typeOf(value), string(value)
	if kind == "string" {
		_ = json.Unmarshal(value, &text)
		text = strings.TrimSpace(text)
	}
	inner := ""
	if json.Valid([]byte(text)) {
		inner = typeOf(json.RawMessage(text))
	}
	number, err := strconv.ParseFloat(text, 64)
	switch truth, unclear := strconv.ParseBool(text); {
	case mayBe(s, "boolean") && unclear == nil:
		return strconv.AppendBool(nil, truth)
	case inner != "" && inner != "string" && mayBe(s, inner), inner == "integer" && mayBe(s, "number"):
		return json.RawMessage(text)
	case mayBe(s, "integer") && inner == "number" && err == nil &&
		number == math.Trunc(number) && math.Abs(number) < 1<<53:
		return strconv.AppendInt(nil, int64(number), 10)
	case mayBe(s, "string") && (kind == "integer" || kind == "number" || kind == "boolean"):
		return plainJSON(text)
	case mayBe(s, "array") && text == "":
		return json.RawMessage("[]")
	case mayBe(s, "array") && !strings.HasPrefix(text, "["): // or it is a list, badly written
		return json.RawMessage("[" + string(value) + "]")
	}
	return nil
}

// typeOf names the type of valid JSON as a schema does.
func typeOf(value json.RawMessage) string {
	switch value[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	if strings.ContainsAny(string(value), ".eE") {
		return "number"
	}
	return "integer"
}

// plainJSON leaves <, > and & as they are, since people read calls too.
func plainJSON[T any](value T) json.RawMessage {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return json.RawMessage(strings.TrimSpace(out.String()))
}
