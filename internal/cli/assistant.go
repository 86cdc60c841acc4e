package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"mcp-review/host"
	"mcp-review/host/assistant"
	"mcp-review/internal/app"
	"mcp-review/internal/config"
	"mcp-review/internal/mcpstdio"
	"mcp-review/report"
)

var planFlags = []string{
	"repo", "config", "focus", "ignore", "conventions", "max-files", "max-tokens", "context-lines", "job-size", "analyzer", "include-sarif", "transport",
}

// assistantCommand is a command that works on the repository's active run.
func (p *program) assistantCommand(cmd *cobra.Command, flags []string, use func(cmd *cobra.Command, a *assistant.Assistant, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return p.withApp(cmd, nil, func(a *app.App) error {
			connected, err := a.Assistant()
			if err != nil {
				return err
			}
			defer connected.Close()
			return use(cmd, connected, args)
		})
	}
	addFlags(cmd, flags...)
	return cmd
}

func (p *program) mcpCommand() *cobra.Command {
	return p.assistantCommand(&cobra.Command{
		Use: "mcp", Short: "Serve reviews to a connected assistant, with no API key", Args: arguments(0, 0),
		Example: "  claude mcp add mcp-review -- mcp-review mcp --repo .",
	}, planFlags, func(cmd *cobra.Command, a *assistant.Assistant, _ []string) error {
		return mcpstdio.Serve(cmd.Context(), a.Server(), p.in, p.Out)
	})
}

func (p *program) externalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "external", Short: "Answer a review's jobs from a shell",
		Example: "  mcp-review external prepare HEAD > jobs.json\n  mcp-review external submit < answer.json\n  mcp-review external report --output terminal",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name an operation: external prepare, submit, report or call")
		},
	}
	var only string
	prepare := p.assistantCommand(&cobra.Command{
		Use: "prepare [REV]", Short: "Start a review of the staged change, or of a revision or range", Args: arguments(0, 1),
	}, planFlags, func(cmd *cobra.Command, a *assistant.Assistant, args []string) error {
		return p.reply(a.Prepare(cmd.Context(), assistant.PrepareArgs{Rev: strings.Join(args, ""), Only: only}))
	})
	prepare.Flags().StringVar(&only, "only", "", "run these jobs instead of the general one")
	call := p.assistantCommand(&cobra.Command{
		Use: "call TOOL [JSON]", Short: "Run a read-only tool on the active run", Args: arguments(1, 2),
	}, repoFlags, p.call)
	call.Flags().Bool("text", false, "print the tool's answer alone, not as JSON")
	cmd.AddCommand(prepare,
		p.assistantCommand(&cobra.Command{
			Use: "submit", Short: "Read an answer object from standard input", Args: arguments(0, 0),
		}, repoFlags, p.submit),
		p.assistantCommand(&cobra.Command{
			Use: "report [RUN_ID]", Short: "Print the state and findings, and exit by the gate", Args: arguments(0, 1),
		}, append(repoFlags, outputFlags...), p.report),
		call,
	)
	return cmd
}

func (p *program) reply(reply *assistant.Reply, err error) error {
	if err != nil {
		return err
	}
	return report.WriteJSON(p.Out, reply)
}

func (p *program) submit(cmd *cobra.Command, a *assistant.Assistant, _ []string) error {
	args, err := assistant.ReadSubmitArgs(p.in)
	if err != nil {
		return err
	}
	return p.reply(a.Submit(cmd.Context(), args))
}

// report prints the same object as the other operations, unless --output asks for a report format.
func (p *program) report(cmd *cobra.Command, a *assistant.Assistant, args []string) error {
	process, err := layer(cmd, nil)
	if err != nil {
		return err
	}
	settings, runID := config.Resolve(process), strings.Join(args, "")
	full, err := a.FullReport(cmd.Context(), runID)
	if err != nil {
		return err
	}
	if settings.IsSet("output") {
		p.code, err = app.Render(p.Out, settings, full)
		return err
	}
	if p.code, err = app.Render(io.Discard, settings, full); err != nil {
		return err
	}
	return p.reply(a.Report(cmd.Context(), runID))
}

// toolResult is what external call prints.
type toolResult struct {
	Text    string `json:"text"`
	IsError bool   `json:"is_error"`
}

func (p *program) call(cmd *cobra.Command, a *assistant.Assistant, args []string) error {
	result, err := a.Call(cmd.Context(), host.Call{Name: args[0], Arguments: json.RawMessage(strings.Join(args[1:], ""))})
	if err != nil {
		return err
	}
	if result.IsError {
		p.code = report.ExitCannotRun
	}
	if plain, _ := cmd.Flags().GetBool("text"); plain {
		_, err := io.WriteString(p.Out, report.Inert(strings.TrimSuffix(result.Text, "\n"))+"\n")
		return err
	}
	return report.WriteJSON(p.Out, toolResult{result.Text, result.IsError})
}
