package config

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (f *configFile) dismissed(v *yaml.Node) error {
	if v.Kind != yaml.SequenceNode {
		return f.errorAt(v, "dismissed takes a list; add to it with: mcp-review dismiss ID --reason TEXT")
	}
	for _, item := range v.Content {
		var d Dismissal
		err := f.eachKey(item, []string{"id", "reason"}, func(key string, _, v *yaml.Node) error {
			if key == "id" {
				d.ID = strings.ToLower(v.Value)
			} else {
				d.Reason = v.Value
			}
			return nil
		})
		if err != nil {
			return err
		}
		if d.ID == "" {
			return f.errorAt(item, "a dismissal needs an id")
		}
		f.layer.Dismissed = append(f.layer.Dismissed, d)
	}
	return nil
}

// AddDismissal returns the config file's text with d in its dismissed list. Comments and line ends are kept.
func AddDismissal(name string, data []byte, d Dismissal) ([]byte, error) {
	layer, err := ParseFile(name, data, OperatorFile)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(layer.Dismissed, func(old Dismissal) bool { return old.ID == d.ID }) {
		return data, nil
	}
	root, err := parseDocument(name, data)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if root.Line == 0 && len(data) > 0 {
		root.HeadComment = strings.Trim(strings.ReplaceAll("\n"+string(data), "\n---", ""), "\ufeff\r\n ")
	}
	var item yaml.Node
	if err := item.Encode(d); err != nil {
		return nil, err
	}
	list := dismissedList(root)
	list.Content = append(list.Content, &item)

	if strings.HasSuffix(strings.ToLower(name), ".json") {
		err = json.Indent(&out, []byte(asJSON(root)+"\n"), "", "  ")
	} else {
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		err = encoder.Encode(root)
	}
	if bytes.Contains(data, []byte("\r\n")) {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return out.Bytes(), err
}

func dismissedList(root *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(root.Content, 2) {
		if strings.EqualFold(pair[0].Value, "dismissed") {
			if len(pair[1].Content) == 0 {
				*pair[1] = yaml.Node{Kind: yaml.SequenceNode}
			}
			return pair[1]
		}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "dismissed"}, list)
	return list
}

// asJSON keeps the order of keys, which decoding into a map would lose.
func asJSON(n *yaml.Node) string {
	var items []string
	switch {
	case n.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			items = append(items, asJSON(pair[0])+":"+asJSON(pair[1]))
		}
		return "{" + strings.Join(items, ",") + "}"
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			items = append(items, asJSON(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case n.ShortTag() == "!!str":
		quoted, _ := json.Marshal(n.Value) // A string always encodes.
		return string(quoted)
	}
	return n.Value
}
