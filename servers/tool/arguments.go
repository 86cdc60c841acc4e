package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

type parameter struct {
	name     string
	index    []int
	required bool
	property
}

// property is a parameter's JSON Schema. The schemas go out with every model
// request, so they hold nothing that a model does not need.
type property struct {
	Type        string    `json:"type"`
	Items       *property `json:"items,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Description string    `json:"description,omitempty"`
}

type parameters []parameter

func parametersOf(arguments reflect.Type) parameters {
	var list parameters
	for field := range arguments.Fields() {
		if field.Anonymous || field.Tag.Get("hidden") != "" {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		p := parameter{name: name, index: field.Index, required: options == "", property: propertyOf(field.Type)}
		p.Description, p.Enum = field.Tag.Get("help"), strings.Fields(field.Tag.Get("enum"))
		list = append(list, p)
	}
	return list
}

func propertyOf(t reflect.Type) property {
	switch t.Kind() {
	case reflect.String:
		return property{Type: "string"}
	case reflect.Int:
		return property{Type: "integer"}
	case reflect.Bool:
		return property{Type: "boolean"}
	case reflect.Slice:
		return property{Type: "array", Items: new(propertyOf(t.Elem()))}
	default:
		return property{Type: "object"}
	}
}

func (list parameters) schema() json.RawMessage {
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, p := range list {
		schema.Properties[p.name] = p.property
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	data, _ := json.Marshal(schema) // strings only
	return data
}

func (list parameters) String() string {
	var usage []string
	for _, p := range list {
		optional := "?"
		if p.required {
			optional = ""
		}
		usage = append(usage, p.name+optional+": "+p.Type)
	}
	return strings.Join(usage, ", ")
}

// decode fills the struct that arguments points to. An unknown name is an error:
// ignoring it would answer another question than the one that was asked.
func (list parameters) decode(raw json.RawMessage, arguments any) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(arguments); err != nil {
		mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case !ok:
			return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown argument", 1))
		case mismatch.Field == "":
			return errors.New("the arguments must be a JSON object")
		}
		return fmt.Errorf("%s has the wrong type (%s)", mismatch.Field, mismatch.Value)
	}
	for _, p := range list {
		switch value := reflect.ValueOf(arguments).Elem().FieldByIndex(p.index); {
		case p.required && value.IsZero():
			return fmt.Errorf("%s is required", p.name)
		case value.CanInt() && value.Int() < 0:
			return fmt.Errorf("%s cannot be negative", p.name)
		case len(p.Enum) > 0 && !value.IsZero() && !slices.Contains(p.Enum, value.String()):
			return fmt.Errorf("%s must be %s", p.name, strings.Join(p.Enum, " or "))
		}
	}
	return nil
}
