package fakemodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

var anthropicProperty = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// checkSchema holds every vendor to the rules of OpenAI and LM Studio, and Anthropic to its own as well.
func checkSchema(raw json.RawMessage, v Vendor) error {
	var root object
	if json.Unmarshal(raw, &root) != nil || root["type"] != "object" {
		return errors.New("schema must be a JSON Schema of type 'object'")
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "enum", "not"} {
		if _, found := root[keyword]; found {
			return fmt.Errorf("schema must not have '%s' at the top level", keyword)
		}
	}
	properties, found := root["properties"].(object)
	if !found {
		return errors.New("object schema missing properties")
	}
	for name := range properties {
		if v == Anthropic && !anthropicProperty.MatchString(name) {
			return fmt.Errorf("input_schema.properties: Property keys should match pattern '%s'", anthropicProperty)
		}
	}
	return checkNested(root)
}

func checkNested(s object) error {
	required, said := s["required"]
	if _, isList := required.([]any); said && !isList {
		return fmt.Errorf("%v is not of type 'array'", required)
	}
	if s["type"] == "array" && s["items"] == nil {
		return errors.New("array schema missing items")
	}
	inner, _ := s["anyOf"].([]any)
	properties, _ := s["properties"].(object)
	for _, property := range properties {
		inner = append(inner, property)
	}
	for _, value := range append(inner, s["items"]) {
		if child, isSchema := value.(object); isSchema {
			if err := checkNested(child); err != nil {
				return err
			}
		}
	}
	return nil
}
