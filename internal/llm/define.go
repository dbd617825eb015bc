package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"
)

// Define derives a tool's schema from its arguments' type. The function reads a call's arguments, and holds them to it.
func Define[Args any](name, description string) (Tool, func(string) (Args, error)) {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err) // a mistake in a type, which any test finds
	}
	makePlain(schema)
	resolved, resolveErr := schema.Resolve(nil)
	raw, marshalErr := json.Marshal(withIDShapes(schema))
	if err := errors.Join(resolveErr, marshalErr); err != nil {
		panic(err)
	}
	tool := Tool{Name: name, Description: description, Schema: raw}
	return tool, func(text string) (args Args, err error) {
		text = tool.Mend(text)
		var fields map[string]any
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return args, fmt.Errorf("the arguments are not a JSON object: %w", err)
		}
		dropNulls(fields)
		if err := cmp.Or(resolved.Validate(fields), json.Unmarshal([]byte(text), &args)); err != nil {
			return args, fmt.Errorf("bad arguments: %.400s", err.Error())
		}
		return args, nil
	}
}

// dropNulls reads a null, at any depth, as an argument that was left out.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return field == nil })
		for _, field := range value {
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// makePlain rids a derived schema, at any depth, of the forms that some providers refuse.
func makePlain(s *jsonschema.Schema) {
	if len(s.Types) > 0 { // such as "null or array"
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	for _, property := range s.Properties {
		makePlain(property)
	}
	if s.Items != nil {
		makePlain(s.Items)
	}
}

// withIDShapes shows a model which of a line's fields an argument wants. Calls are not held
// to these patterns, since the tool's own word on a wrong id is more use.
func withIDShapes(schema *jsonschema.Schema) *jsonschema.Schema {
	schema = schema.CloneSchemas()
	if triggers := schema.Properties["triggers"]; triggers != nil {
		triggers.Items.Pattern = "^trg_[a-z2-7]{10}$"
	}
	if thread := schema.Properties["thread"]; thread != nil {
		thread.Pattern = "^thr_[a-z2-7]{10}$"
	}
	return schema
}
