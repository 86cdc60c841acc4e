// Command quality measures reviews against a labelled corpus by driving the
// built mcp-review binary. README.md in this folder describes the steps.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
)

const usage = `usage: go run ./eval/quality COMMAND [FLAGS] WORK

  prepare   start a run, and write its jobs as folders for a model to answer
  collect   submit the answers that are there, and write the jobs that follow
  provider  start and finish a run with a provider key
  match     write a blind matching task for each case; -model answers them
  score     print the figures

COMMAND -h lists its flags`

type command func(ctx context.Context, flags *flag.FlagSet, args []string, out io.Writer) error

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	commands := map[string]command{"prepare": prepare, "collect": collect, "provider": viaProvider, "match": match, "score": score}
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New(usage)
	}
	return commands[args[0]](ctx, flag.NewFlagSet(args[0], flag.ContinueOnError), args[1:], out)
}
