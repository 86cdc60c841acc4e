package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// viaProvider reviews each case with the model and key that the environment names.
func viaProvider(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error {
	s, err := newStudy(flags, args)
	if err != nil {
		return err
	}
	return s.each(func(t *trial) error {
		if err := t.makeView(ctx); err != nil {
			return err
		}
		command := t.command(ctx, nil, t.Range(), "--output", "json", "--no-cache", "--tool-rounds", strconv.Itoa(s.ToolRounds))
		command.Env = append(modelEnvironment(), command.Env...)
		if err := t.saveReport(command); err != nil {
			return err
		}
		fmt.Fprintln(out, "reviewed", t.ID)
		return nil
	})
}

// modelEnvironment keeps the variables that choose and reach a model, and none that a CI platform sets.
func modelEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !strings.HasPrefix(name, "MCP_REVIEW_") && !strings.HasSuffix(name, "_API_KEY") &&
			!strings.HasSuffix(strings.ToUpper(name), "_PROXY") && name != os.Getenv("MCP_REVIEW_API_KEY_ENV")
	})
}
