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

// softMemoryLimit makes the collector work harder before a 512 MB container is full.
const softMemoryLimit = 400 << 20

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the run with its reports; a second ends it at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, app.Streams{Out: os.Stdout, Err: os.Stderr}))
}
