package config

import (
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// flagValues collects what a flag was given; the values are checked in FromProcess.
type flagValues struct {
	placeholder string
	values      []string
}

func (f *flagValues) String() string     { return "" }
func (f *flagValues) Set(v string) error { f.values = append(f.values, v); return nil }
func (f *flagValues) Type() string       { return f.placeholder }

// AddFlag declares the option's flag.
func (o Option) AddFlag(flags *pflag.FlagSet) {
	help := o.Help
	if o.Default != "" {
		help += " (default " + o.Default + ")"
	}
	if o.Placeholder == "" {
		flags.VarPF(&flagValues{placeholder: "bool"}, o.Name, "", help).NoOptDefVal = "true"
		return
	}
	flags.Var(&flagValues{placeholder: o.Placeholder}, o.Name, help)
}

// FromProcess reads the environment, then the action's inputs, then the flags.
// An empty variable or input counts as unset, because CI sets them all.
func FromProcess(flags *pflag.FlagSet, input func(name string) string) (Layer, error) {
	var l Layer
	for _, o := range Options() {
		given := []assignment{{values: present(os.Getenv(o.Variable())), source: o.Variable()}}
		if o.Input {
			given = append(given, assignment{values: present(input(o.Name)), source: "input " + o.Name})
		}
		if f := flags.Lookup(o.Name); f != nil {
			if collected, ok := f.Value.(*flagValues); ok {
				given = append(given, assignment{values: collected.values, source: "--" + o.Name})
			}
		}
		for _, a := range given {
			if len(a.values) == 0 {
				continue
			}
			if o.split != nil {
				a.values = o.split(strings.Join(a.values, "\n"))
			}
			if err := l.add(o, a.values, a.source); err != nil {
				return Layer{}, err
			}
		}
	}
	return l, nil
}

func present(v string) []string {
	if strings.TrimSpace(v) == "" {
		return nil
	}
	return []string{v}
}
