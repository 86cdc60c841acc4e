package review

import (
	"embed"
	"strings"
)

//go:embed prompts/*.md
var promptFiles embed.FS

const generalJob = "general"

func prompt(name string) string {
	text, err := promptFiles.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err) // Job names are checked where they enter the program.
	}
	return string(text)
}

// systemText depends on the options alone, so that providers can cache it across jobs and runs.
func (e *Engine) systemText(t *task) string {
	switch t.Schema {
	case VerdictsSchema:
		return prompt("verify") + "\n" + prompt("severity") + "\n" + prompt("verdicts")
	case RecheckSchema:
		return prompt("recheck")
	case FindingsSchema:
	}
	sections := []string{prompt("find"), prompt("severity")}
	if t.Reading != generalJob {
		sections = append(sections, "This reading is for one subject alone; report nothing outside it.\n"+prompt(t.Reading))
	} else {
		for _, focus := range e.state.Options.Focus {
			if focus != generalJob {
				sections = append(sections, "Report every kind of defect, and look hardest at this.\n"+prompt(focus))
			}
		}
	}
	return strings.Join(append(sections, prompt("findings")), "\n")
}
