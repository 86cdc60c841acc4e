package cli

import (
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"mcp-review/internal/app"
	"mcp-review/internal/config"
	"mcp-review/internal/usage"
	"mcp-review/report"
	"mcp-review/servers"
)

var (
	repoFlags   = []string{"repo", "config"}
	rangeFlags  = []string{"range", "staged", "last", "since"}
	outputFlags = []string{"output", "json", "sarif", "summary", "codequality", "fail-on", "fail-on-open", "allow-incomplete", "verbose"}
)

func (p *program) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve SERVER [RANGE]", Short: "Run one tool server over stdio", Example: "  mcp-review serve related-files main..HEAD",
		Args: arguments(1, 2), ValidArgs: servers.Names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if file := os.Getenv(app.HandoverVariable); file != "" {
				return app.ServeForParent(cmd.Context(), args[0], file, p.in, p.Streams)
			}
			return p.withApp(cmd, args[1:], func(a *app.App) error { return a.Serve(cmd.Context(), args[0], p.in) })
		},
	}
	addFlags(cmd, append(repoFlags, rangeFlags...)...)
	return cmd
}

func (p *program) renderCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "render REPORT.json", Short: "Write a saved report in another format, and apply its gate",
		Example: "  mcp-review render review.json --output markdown\n  mcp-review render review.json --fail-on warning", Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			process, err := layer(cmd, nil)
			if err != nil {
				return err
			}
			rep, err := p.loadReport(args[0])
			if err != nil {
				return err
			}
			p.code, err = app.Render(p.Out, config.Resolve(process), rep)
			return err
		},
	}
	addFlags(cmd, outputFlags...)
	return cmd
}

func (p *program) loadReport(path string) (*report.Report, error) {
	if path == "-" {
		return report.Load(p.in)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a report that --json wrote", err)
	}
	defer file.Close()
	rep, err := report.Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return rep, nil
}

func (p *program) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Show the repository, settings, servers and key that a run would use", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			process, err := layer(cmd, nil)
			if err == nil {
				p.code, err = app.Doctor(cmd.Context(), process, p.Streams, asJSON)
			}
			return err
		},
	}
	addFlags(cmd, append(repoFlags, "model", "provider", "base-url", "api-key-env", "analyzer", "state-dir", "state-ref", "transport")...)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (p *program) usageCommand() *cobra.Command {
	return &cobra.Command{
		Use: "usage", Short: "Total past runs by day and model", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			dir, err := app.StateFolder()
			if err != nil {
				return err
			}
			return usage.Print(p.Out, dir)
		},
	}
}

func (p *program) dismissCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use: "dismiss ID --reason TEXT", Short: "Set a finding aside, in the config file", Args: arguments(1, 1),
		Example: `  mcp-review dismiss 3fa85f645717 --reason "the caller holds the lock"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.withApp(cmd, nil, func(a *app.App) error { return a.Dismiss(args[0], reason) })
		},
	}
	addFlags(cmd, repoFlags...)
	cmd.Flags().StringVar(&reason, "reason", "", "why the finding does not hold")
	return cmd
}

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(p.Out, "mcp-review %s (%s, %s/%s)\n", app.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
