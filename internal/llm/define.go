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
	for _, property := range schema.Properties {
		if len(property.Types) > 0 { // "null or array", which some providers refuse
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
	}
	resolved, resolveErr := schema.Resolve(nil)
	raw, marshalErr := json.Marshal(withIDShapes(schema))
	if err := errors.Join(resolveErr, marshalErr); err != nil {
		panic(err)
	}
	return Tool{Name: name, Description: description, Schema: raw}, func(text string) (args Args, err error) {
		var fields map[string]any
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			return args, fmt.Errorf("the arguments are not a JSON object: %w", err)
		}
		maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
		if err := cmp.Or(resolved.Validate(fields), json.Unmarshal([]byte(text), &args)); err != nil {
			return args, fmt.Errorf("bad arguments: %.400s", err.Error())
		}
		return args, nil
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
