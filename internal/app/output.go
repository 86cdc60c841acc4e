package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/term"

	"mcp-review/ci/github"
	"mcp-review/internal/config"
	"mcp-review/internal/outfile"
	"mcp-review/report"
)

type output struct {
	flag, path string
	format     report.Format
}

func outputsOf(s config.Settings) []output {
	var asked []output
	for _, o := range []output{
		{"--json", s.JSON, report.JSON}, {"--sarif", s.SARIF, report.SARIF},
		{"--summary", s.Summary, report.Markdown}, {"--codequality", s.CodeQuality, report.CodeQuality},
	} {
		if o.path != "" {
			asked = append(asked, o)
		}
	}
	return asked
}

func (o output) failure(err error) error {
	return fmt.Errorf("%s %s: %w; name a file in a writable folder", o.flag, o.path, err)
}

// prepareOutputs fails before a review is paid for, not after.
func prepareOutputs(s config.Settings) error {
	named := map[string]string{}
	for _, o := range outputsOf(s) {
		path, _ := filepath.Abs(o.path)
		if other, taken := named[path]; taken {
			return fmt.Errorf("%s and %s both name %s; give each its own file", other, o.flag, o.path)
		}
		named[path] = o.flag
		if err := outfile.Prepare(o.path); err != nil {
			return o.failure(err)
		}
	}
	return nil
}

// writeReports writes every format that was asked for, even if one fails. Files go first: a closed pipe ends the process.
func writeReports(out io.Writer, s config.Settings, rep *report.Report) error {
	var errs []error
	for _, o := range outputsOf(s) {
		var text bytes.Buffer
		err := report.Render(&text, rep, o.format, report.RenderOptions{Verbose: s.Verbose})
		if err == nil {
			err = outfile.Write(o.path, text.Bytes())
		}
		if err != nil {
			errs = append(errs, o.failure(err))
		}
	}
	options := report.RenderOptions{Verbose: s.Verbose}
	if width, isTerminal := terminalWidth(out); isTerminal {
		options.Width, options.Color = width, os.Getenv("NO_COLOR") == ""
	} else if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil {
		options.Width = max(columns, 0)
	}
	return errors.Join(append(errs, report.Render(out, rep, s.Output, options))...)
}

func terminalWidth(w io.Writer) (width int, isTerminal bool) {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return width, err == nil
}

// publish gets every report out, and then gives the exit code. A report that could not be written is never green.
func (a *App) publish(ctx context.Context, res result) int {
	s := a.settings
	if a.actions == nil && (s.UploadSARIF || s.Comment) {
		res.Notes = append(res.Notes, "Nothing was uploaded or posted: --upload-sarif and --comment work only in GitHub Actions.")
	}
	if a.actions != nil && (s.UploadSARIF || s.Comment) {
		// The runner kills a cancelled job within seconds, so the files do not wait for the network.
		_ = writeReports(io.Discard, s, res.Report) // Written again below, with the upload's notes.
		a.actions.Upload(ctx, res.Report, github.UploadOptions{SARIF: s.UploadSARIF && !res.behind, Comment: s.Comment})
	}
	err := writeReports(a.Out, s, res.Report)
	if a.actions != nil {
		err = errors.Join(err, a.actions.Announce(a.Err, res.Report, github.Paths{JSON: s.JSON, SARIF: s.SARIF, Summary: s.Summary, CodeQuality: s.CodeQuality}))
	}
	if s.Output != report.Terminal {
		for _, f := range res.Faults {
			a.Logf("%s", f.Message)
		}
		if s.Verbose {
			a.Logf("%s", strings.Join(res.Figures(), "\n"))
		}
	}
	code := res.ExitCode()
	if err != nil {
		a.Logf("%v", err)
		if code == report.ExitPassed {
			return report.ExitIncomplete
		}
	}
	return code
}

// Render writes a finished report again, and applies its gate with whatever the settings change in it.
func Render(out io.Writer, s config.Settings, rep *report.Report) (int, error) {
	if s.IsSet("fail-on") {
		rep.Gate.FailOn = s.Gate.FailOn
	}
	if s.IsSet("fail-on-open") {
		rep.Gate.FailOnOpen = s.Gate.FailOnOpen
	}
	if s.IsSet("allow-incomplete") {
		rep.Gate.AllowIncomplete = s.Gate.AllowIncomplete
	}
	if err := prepareOutputs(s); err != nil {
		return 0, err
	}
	return rep.ExitCode(), writeReports(out, s, rep)
}
