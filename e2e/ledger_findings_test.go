package e2e

import (
	"strings"
	"testing"

	"mcp-review/internal/testkit/modelstub"
)

// ledgerToken has the shape of a GitHub token.
func ledgerToken(start string) string {
	return "ghp" + "_" + start + "k9Qm2XvL7pRt4WzN8bYc3HdJ6sFg1aUe"
}

func TestLedgerKeepsTwinLinesApart(t *testing.T) {
	t.Parallel()
	var model lineReader
	p := newLedgerProject(t, "folder", model.answer)
	p.expect(p.push(files{"a.log": "one\ntwo\nbug_1_end\n"}), 1, "new a.log:3")
	// The copy now has the id that the original was given.
	p.expect(p.push(files{"a.log": "bug_1_end\none\ntwo\nbug_1_end\n"}), 1, "new a.log:1, open a.log:4")
}

func TestLedgerFindingStaysOnItsEditedLine(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", func(r modelstub.Request) modelstub.Reply {
		if r.Schema == modelstub.RecheckSchema {
			return modelstub.Verdicts(r, "present")
		}
		if strings.Contains(r.User, "(added)") || r.Schema == modelstub.VerdictsSchema {
			return modelstub.Reviewer(modelstub.Finding{Path: "a.txt", Line: 1, Quote: "return nil"})(r)
		}
		return modelstub.Findings()
	})
	p.expect(p.push(files{"a.txt": "return nil\nb\nc\nreturn nil\n"}), 1, "new a.txt:1")
	p.expect(p.push(files{"a.txt": "return none\nb\nc\nreturn nil\n"}), 0, "open a.txt:1")
	p.expect(p.push(files{"a.txt": "a\nreturn none\nb\nc\nreturn nil\n"}), 0, "open a.txt:2")
}

func TestLedgerFollowsEachSecret(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer())
	first, second := ledgerToken("A1b2"), ledgerToken("Z9y8")
	p.expect(p.push(files{"a.py": "tokens = ['" + first + "', '" + second + "']\n"}), 1, "new a.py:1, new a.py:1")
	p.expect(p.push(files{"a.py": "tokens = ['" + second + "']\n"}), 0, "open a.py:1, fixed a.py")
	p.expect(p.push(files{"a.py": "import b\n", "b.py": "import os\nTOKEN = '" + second + "'\n"}), 0, "open b.py:2")
	p.Remove("b.py")
	rep, _ := p.expect(p.push(files{"c.yml": "service:\n  name: billing\n  auth: " + second + "\n"}), 0, "open c.yml:3")
	if stored := ciFile(t, p.stateDir, "main.json"); strings.Contains(stored+rep.Findings[0].Quote, second) {
		t.Errorf("the secret is in the ledger or the report:\n%s", stored)
	}
	p.expect(p.push(files{"c.yml": "service:\n  name: billing\n"}), 0, "fixed c.yml")
}

func TestLedgerClosesNothingThatTheModelCannotSee(t *testing.T) {
	t.Parallel()
	p := newLedgerProject(t, "folder", modelstub.Reviewer(meanBug))
	p.expect(p.push(files{meanBug.Path: meanSource}), 1, "new stats/mean.py:5")
	p.expect(p.push(files{meanBug.Path: meanSource + strings.Repeat("# Padding.\n", 200_000)}), 3, "open stats/mean.py:5")
}

func TestLedgerRebasedBranchStaysRed(t *testing.T) {
	t.Parallel()
	// The finding is on a line that the branch did not write.
	p := newLedgerProject(t, "folder", modelstub.Reviewer(modelstub.Finding{Path: "README.md", Line: 1, Quote: "This is README.md."}))
	p.Git("checkout", "-q", "-b", "side")
	first := p.Commit("Edit", files{"README.md": "This is README.md.\nMore.\n"})
	p.expect(ciEvent{kind: "push", branch: "side", head: first}, 1, "new README.md:1")
	p.Git("commit", "-q", "--amend", "-m", "Reworded")
	p.expect(ciEvent{kind: "push", branch: "side", before: first, head: p.tip("HEAD"), forced: true}, 1, "new README.md:1")
}
