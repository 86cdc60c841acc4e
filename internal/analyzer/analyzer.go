// Package analyzer brings in the SARIF results of other tools, kept to the changed lines.
package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"mcp-review/internal/snapshot"
	"mcp-review/report"
)

const (
	// MaxSARIFBytes is the size of the largest report that is read.
	MaxSARIFBytes = 64 << 20
	// DefaultTimeout applies to each command when Options.Timeout is zero.
	DefaultTimeout = 5 * time.Minute
)

var errTooLarge = fmt.Errorf("its SARIF is larger than %d MiB; run it on fewer files", MaxSARIFBytes>>20)

// Options says what to run and read.
type Options struct {
	// Commands are shell commands that print SARIF; Files hold SARIF.
	Commands, Files []string
	// Dir is the repository's root, where the commands run.
	Dir     string
	Timeout time.Duration
	Mask    snapshot.Masker
	// HideEnv names variables to keep from the commands, beside the well-known credentials.
	HideEnv []string
}

type source struct {
	name string
	load func() ([]byte, error)
}

// Run runs the commands side by side and reads the files. Each one that fails gives a fault.
func Run(ctx context.Context, snap *snapshot.Snapshot, o Options) ([]report.Finding, []report.Fault) {
	var sources []source
	for _, command := range o.Commands {
		sources = append(sources, source{fmt.Sprintf("analyzer %q", command), func() ([]byte, error) { return execute(ctx, command, o) }})
	}
	for _, file := range o.Files {
		sources = append(sources, source{fmt.Sprintf("SARIF file %q", file), func() ([]byte, error) { return readFile(file) }})
	}
	findings, faults := make([][]report.Finding, len(sources)), make([][]report.Fault, len(sources))
	var running sync.WaitGroup
	for i, s := range sources {
		running.Go(func() {
			data, err := s.load()
			var exit *exitError
			if err == nil || errors.As(err, &exit) {
				// Linters exit non-zero when they have results, so the output decides.
				if findings[i], err = convert(data, snap, o); err != nil && exit != nil {
					err = fmt.Errorf("%w (%w)", err, exit)
				}
			}
			if err != nil {
				faults[i] = []report.Fault{{Kind: report.FaultAnalyzer, Message: o.Mask("", s.name+" failed: "+err.Error())}}
			}
		})
	}
	running.Wait()
	return slices.Concat(findings...), slices.Concat(faults...)
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxSARIFBytes+1))
	if len(data) > MaxSARIFBytes {
		return nil, errTooLarge
	}
	return data, err
}
