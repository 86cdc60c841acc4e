package config

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// servers reads a list of servers, or a mapping from name to server as MCP clients write it.
func (f *configFile) servers(v *yaml.Node) error {
	switch v.Kind {
	case yaml.MappingNode:
		for pair := range slices.Chunk(v.Content, 2) {
			if err := f.server(pair[0].Value, pair[1]); err != nil {
				return err
			}
		}
	case yaml.SequenceNode:
		for _, item := range v.Content {
			if err := f.server("", item); err != nil {
				return err
			}
		}
	default:
		return f.errorAt(v, "servers takes a list, each item with a name and a command")
	}
	return nil
}

func (f *configFile) server(name string, n *yaml.Node) error {
	s := Server{Name: name}
	err := f.eachKey(n, []string{"name", "command", "args", "env", "timeout"}, func(key string, _, v *yaml.Node) (err error) {
		switch key {
		case "name":
			s.Name = v.Value
		case "command":
			s.Command = v.Value
		case "args":
			s.Args, err = f.strings(key, v)
		case "env":
			s.Env, err = f.strings(key, v)
		case "timeout":
			if s.Timeout, err = parseDuration(v.Value); err != nil {
				return f.errorAt(v, "%v", err)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.Name == "" || s.Command == "" {
		return f.errorAt(n, "a server needs a name and a command")
	}
	f.layer.servers = append(f.layer.servers, s)
	return nil
}
