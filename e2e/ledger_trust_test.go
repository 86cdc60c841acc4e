package e2e

import (
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
	"mcp-review/internal/testkit/modelstub"
)

var looseningEdits = map[string]files{
	"config":     {".mcp-review.yml": "ignore: ['**']\nfail_on: never\n"},
	"attributes": {".gitattributes": "*.py linguist-generated\n"},
}

func TestLedgerCatchesUpByTheRulesFromBeforeTheChange(t *testing.T) {
	t.Parallel()
	for name, edit := range looseningEdits {
		begin := func(t *testing.T) (*ledgerProject, ciEvent) {
			t.Parallel()
			p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
			p.expect(p.push(files{"one.txt": "one\n"}), 0, "")
			p.Write(meanBug.Path, meanSource)
			return p, p.push(edit)
		}
		t.Run(name+" in a cancelled run", func(t *testing.T) {
			p, _ := begin(t)
			next := p.push(files{"two.txt": "two\n"})
			p.expect(next, 1, "new stats/mean.py:5")
			p.expect(next, 1, "new stats/mean.py:5")
		})
		t.Run(name+" in an outage", func(t *testing.T) {
			p, loosening := begin(t)
			p.outage.Store(true)
			p.expect(loosening, 3, "")
			p.outage.Store(false)
			p.expect(p.push(files{"two.txt": "two\n"}), 0, "open stats/mean.py:5")
		})
	}
}

func TestLedgerOfANarrowReviewCoversNoOther(t *testing.T) {
	eachStore(t, func(t *testing.T, store string) {
		p := newLedgerProject(t, store, modelstub.Reviewer())
		push := p.push(files{meanBug.Path: meanSource})
		narrow, _ := p.expect(push, 0, "", "--only", "tests")
		if general, requests := p.expect(push, 0, ""); len(requests) != 1 || general.Category == narrow.Category {
			t.Errorf("the general review made %d requests, in category %s", len(requests), general.Category)
		}
		if _, requests := p.expect(push, 0, "", "--only", "tests"); len(requests) > 0 {
			t.Errorf("the rerun made %d requests", len(requests))
		}
	})
}

func TestLedgerWithDamagedFieldsIsNotUsed(t *testing.T) {
	t.Parallel()
	for _, fields := range []string{`"checkpoint": "main"`, `"checkpoint": "HEAD_ID", "owed": [{"path": "a"}]`, `"checkpoint": "HEAD_ID", "findings": [{}]`} {
		p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
		gitrepo.At(t, p.stateDir).Write("main.json", `{"version": 1, "identity": "x", `+strings.ReplaceAll(fields, "HEAD_ID", p.tip("HEAD"))+"}")
		rep, _ := p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
		ciMentions(t, strings.Join(rep.Notes, "\n"), "damaged")
	}
}

func TestSecretInTheConfigStaysMasked(t *testing.T) {
	t.Parallel()
	p, token := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug)), ledgerToken("A1b2")
	rule := "conventions: ['Never use " + token + "']\n"
	p.push(files{".mcp-review.yml": rule})
	rep, requests := p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
	r, _ := p.review(p.push(files{".mcp-review.yml": rule + "dismissed:\n  - id: '" + rep.Findings[0].ID + "'\n    reason: see " + token + "\n"}))
	ciMentions(t, r.Stdout+requests[0].User, "dismissed: see", "Never use")
	p.push(files{".mcp-review.yml": "fail_on: " + token + "\n"})
	broken, _ := p.review(p.push(files{"a.txt": "a\n"}))
	mended, _ := p.review(p.push(files{".mcp-review.yml": "fail_on: warning\n"}))
	for name, text := range map[string]string{"request": requests[0].User, "dismissal": r.Stdout, "error": broken.exits(t, 2).Stderr, "note": mended.Stdout} {
		if strings.Contains(text, token) {
			t.Errorf("the secret is in the %s", name)
		}
	}
}
