package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// FileNames are the names of a repository's config file, in order of preference.
var FileNames = []string{".mcp-review.yml", ".mcp-review.yaml", ".mcp-review.json"}

// MaxFileBytes bounds a config file.
const MaxFileBytes = 1 << 20

// configFile parses one file. JSON is read as the YAML that it is.
type configFile struct {
	name  string
	scope FileScope
	layer Layer
}

// ParseFile reads a config file. Scope is AnyFile for a repository's own and OperatorFile for the operator's.
func ParseFile(name string, data []byte, scope FileScope) (Layer, error) {
	root, err := parseDocument(name, data)
	if err != nil {
		return Layer{}, err
	}
	f := configFile{name: name, scope: scope}
	keys := []string{"dismissed", "servers"}
	options := map[string]Option{}
	for _, o := range Options() {
		if o.File != NoFile {
			keys, options[o.Key()] = append(keys, o.Key()), o
		}
	}
	err = f.eachKey(root, keys, func(key string, at, v *yaml.Node) error {
		o := options[key]
		switch {
		case scope != OperatorFile && key == "servers":
			return f.errorAt(at, "a repository may not set servers; put them in a file outside it and pass --config FILE")
		case scope != OperatorFile && o.File == OperatorFile:
			return f.errorAt(at, "a repository may not set %s; pass --%s, set %s, or use --config with a file outside it", key, o.Name, o.Variable())
		case key == "servers":
			return f.servers(v)
		case key == "dismissed":
			return f.dismissed(v)
		}
		return f.option(o, v)
	})
	return f.layer, err
}

// parseDocument returns the file's top mapping, which is empty for an empty file.
func parseDocument(name string, data []byte) (*yaml.Node, error) {
	if len(data) > MaxFileBytes {
		return nil, &Error{name, "the file is over 1 MiB; shorten it"}
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, &Error{name, strings.TrimPrefix(err.Error(), "yaml: ") + `; fix the syntax (a pattern that starts with * or ! needs quotes)`}
		case isNull(doc.Content[0]):
		case root.Line > 0:
			return nil, &Error{fmt.Sprintf("%s:%d", name, doc.Line), "a second document starts here; remove the --- line"}
		default:
			root = doc.Content[0]
			root.HeadComment = strings.TrimSpace(doc.HeadComment + "\n" + root.HeadComment)
			root.FootComment = strings.TrimSpace(root.FootComment + "\n" + doc.FootComment)
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

func (f *configFile) source(n *yaml.Node) string { return fmt.Sprintf("%s:%d", f.name, n.Line) }

func (f *configFile) errorAt(n *yaml.Node, format string, args ...any) error {
	return &Error{f.source(n), fmt.Sprintf(format, args...)}
}

// eachKey visits the keys of a mapping that have a value, and refuses unknown and repeated ones.
func (f *configFile) eachKey(n *yaml.Node, valid []string, visit func(key string, at, v *yaml.Node) error) error {
	if n.Kind != yaml.MappingNode {
		return f.errorAt(n, "expected lines of the form \"key: value\"")
	}
	var seen []string
	for pair := range slices.Chunk(n.Content, 2) {
		at, v := pair[0], pair[1]
		key := strings.ToLower(at.Value)
		if !slices.Contains(valid, key) {
			return f.errorAt(at, "unknown key %q; did you mean %q?", at.Value, Nearest(key, valid))
		}
		if slices.Contains(seen, key) {
			return f.errorAt(at, "%s is set twice; keep one", key)
		}
		seen = append(seen, key)
		if v.Alias != nil {
			v = v.Alias
		}
		if isNull(v) {
			continue
		}
		if err := visit(key, at, v); err != nil {
			return err
		}
	}
	return nil
}

func (f *configFile) option(o Option, v *yaml.Node) (err error) {
	values := []string{v.Value}
	switch {
	case v.Kind != yaml.ScalarNode && o.split == nil:
		return f.errorAt(v, "%s takes one value", o.Key())
	case v.Kind != yaml.ScalarNode:
		if values, err = f.strings(o.Key(), v); err != nil {
			return err
		}
	case o.split != nil:
		values = o.split(v.Value)
	}
	for i, item := range values {
		if err := o.set(&Settings{}, []string{item}); err != nil {
			if v.Kind == yaml.SequenceNode {
				v = v.Content[i]
			}
			return f.errorAt(v, "%s: %v", o.Key(), err)
		}
	}
	return f.layer.add(o, values, f.source(v))
}

func (f *configFile) strings(key string, v *yaml.Node) ([]string, error) {
	if v.Kind != yaml.SequenceNode {
		return nil, f.errorAt(v, "%s takes a list", key)
	}
	values := make([]string, len(v.Content))
	for i, item := range v.Content {
		// YAML reads an unquoted !pattern as a tag on an empty value.
		if item.Kind != yaml.ScalarNode || item.Value == "" {
			return nil, f.errorAt(item, "each item of %s must be text; put it in quotes", key)
		}
		values[i] = item.Value
	}
	return values, nil
}
