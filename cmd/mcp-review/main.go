// Command mcp-review reviews a range of commits. See the README, or run it with --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"mcp-review/internal/app"
	"mcp-review/internal/cli"
)

// gcPercent trades about a tenth more CPU for a tenth less peak memory on a large range.
const gcPercent = 50

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the run with its reports; a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, app.Streams{Out: os.Stdout, Err: os.Stderr}))
}
