package review

import (
	"embed"
	"encoding/json"
)

//go:embed schemas/*.json
var schemaFiles embed.FS

// JSON is the JSON Schema of the answer, or nil for an unknown Schema.
func (s Schema) JSON() json.RawMessage {
	schema, _ := schemaFiles.ReadFile("schemas/" + string(s) + ".json")
	return schema
}
