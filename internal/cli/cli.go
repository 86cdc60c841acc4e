// Package cli turns arguments into calls of package app, and their outcome into an exit code.
package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-review/ci/github"
	"mcp-review/internal/app"
	"mcp-review/internal/config"
	"mcp-review/report"
)

const examples = `  mcp-review                     review the last commit; in CI, the push
  mcp-review --staged            review what is about to be committed
  mcp-review origin/main..       review what is not pushed yet
  mcp-review --checks-only       built-in checks alone, with no key
  mcp-review --dry-run A..B      show the plan and its cost
  mcp-review --model deepseek --sarif review.sarif --last 3`

const overview = `Reviews a range of commits with a model, and checks each finding before it fails a build.
RANGE is REV, A..B or A...B; both of the latter start at the merge base.

Exit codes: 0 passed, 1 a finding at or above --fail-on, 2 could not start, 3 incomplete.`

const helpTemplate = `{{with .Example}}Examples:
{{.}}

{{end}}{{or .Long .Short}}

Usage:
  {{if .HasParent}}{{.UseLine}}{{else}}{{.Use}} [flags]{{end}}
{{if .HasAvailableSubCommands}}
Commands:{{range .Commands}}{{if .IsAvailableCommand}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}
{{end}}
Flags:
{{.LocalFlags.FlagUsagesWrapped 80}}`

// program holds what the commands share.
type program struct {
	app.Streams
	in   io.Reader
	code int
}

// Run runs the command line and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, streams app.Streams) int {
	p := &program{Streams: streams, in: in}
	root := p.reviewCommand()
	root.AddCommand(p.mcpCommand(), p.externalCommand(), p.serveCommand(), p.renderCommand(),
		p.doctorCommand(), p.usageCommand(), p.dismissCommand(), p.versionCommand())
	root.SetArgs(args)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetHelpTemplate(helpTemplate)
	root.SetFlagErrorFunc(explainFlag)
	if err := root.ExecuteContext(ctx); err != nil {
		streams.Logf("%s", strings.ReplaceAll(err.Error(), "\n", "; "))
		return report.ExitCannotRun
	}
	return p.code
}

func (p *program) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp-review [RANGE]", Long: overview, Example: examples, Version: app.Version,
		Args: arguments(0, 1), SilenceErrors: true, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return p.withApp(cmd, args, func(a *app.App) (err error) {
				p.code, err = a.Run(cmd.Context())
				return err
			})
		},
	}
	for _, o := range config.Options() {
		if !o.Secret {
			addFlags(cmd, o.Name)
		}
	}
	return cmd
}

// addFlags gives a command the named options, with completion for those that have fixed values.
func addFlags(cmd *cobra.Command, names ...string) {
	cmd.Flags().SortFlags = false
	for _, o := range config.Options() {
		if !slices.Contains(names, o.Name) {
			continue
		}
		o.AddFlag(cmd.Flags())
		if values := completions(o); len(values) > 0 {
			// This fails only for a flag that is unknown or has one already.
			_ = cmd.RegisterFlagCompletionFunc(o.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}

func completions(o config.Option) []string {
	if o.Name == "model" {
		return app.ModelAliases()
	}
	return o.Choices()
}

func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func explainFlag(cmd *cobra.Command, err error) error {
	if given, unknown := strings.CutPrefix(err.Error(), "unknown flag: --"); unknown {
		names := []string{"help"}
		for _, o := range config.Options() {
			if cmd.Flags().Lookup(o.Name) != nil {
				names = append(names, o.Name)
			}
		}
		return fmt.Errorf("%w; did you mean --%s?", err, config.Nearest(given, names))
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// layer reads the flags, inputs and variables. A range given as an argument counts as --range.
func layer(cmd *cobra.Command, ranges []string) (config.Layer, error) {
	for _, spec := range ranges {
		if err := cmd.Flags().Set("range", spec); err != nil {
			return config.Layer{}, err
		}
	}
	return config.FromProcess(cmd.Flags(), github.Input)
}

func (p *program) withApp(cmd *cobra.Command, ranges []string, use func(*app.App) error) error {
	process, err := layer(cmd, ranges)
	if err != nil {
		return err
	}
	a, err := app.Open(cmd.Context(), process, p.Streams)
	if err != nil {
		return err
	}
	defer a.Close()
	return use(a)
}
