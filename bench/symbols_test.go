package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcp-review/internal/testkit/gitrepo"
)

const (
	sampledNames = 20
	wantedRecall = 0.95
	// maxSampledUses keeps a sample to a few pages of results.
	maxSampledUses = 300
)

// symbolCase tells true uses among git grep's matches by rules that share no code with the product.
type symbolCase struct {
	language, repo string
	targets, users string // file extensions
	// importLine fits a line by which a file depends on the module NAME, which is in the folder PARENT.
	importLine string
}

const (
	scriptImport  = `(from|import|require)\s*\(?['"]([.@$#~][^'"/]*|[^'"]*/(\.\.|PARENT))/NAME(\.\w+)?['"]`
	includeImport = `^\s*#\s*include\s*["<]((.*/)?(\.\.?|PARENT)/)?NAME\.h\w*[">]`
	// Where a namespace makes imports needless, any use of the type counts.
	typeUse = `(^|[^\w"'$>.:]|^import .*\.)NAME($|[^\w\\(])|new NAME\(`
)

var symbolCases = []symbolCase{
	{"Go", "tailscale/tailscale", ".go", ".go", `^(import)?\s*(\w+ )?"tailscale\.com/(.*/)?NAME"\s*$`},
	{"Python", "pytest-dev/pytest", ".py", ".py", `^\s*(from (_pytest|\.)[\w.]*\bNAME import|import _pytest[\w.]*\.NAME\b[^.]*$|from (\.+|[\w.]*\bPARENT) import NAME\b)`},
	{"JavaScript", "mozilla/pdf.js", ".js", ".js .mjs", scriptImport},
	{"TypeScript", "cline/cline", ".ts", ".ts .tsx", scriptImport},
	{"TSX", "cline/cline", ".tsx", ".ts .tsx", scriptImport},
	{"Java", "netty/netty", ".java", ".java", typeUse},
	{"Rust", "alacritty/alacritty", ".rs", ".rs", `^\s*(pub(\(\w+\))? )?(mod NAME;|use (crate|super|self|alacritty\w*)::(.*\W)?NAME(::[A-Z{*]|;))`},
	{"C", "libsdl-org/SDL", ".h", ".c .h .cpp", includeImport},
	{"C++", "google/leveldb", ".h", ".cc .h", includeImport},
	{"C#", "PowerShell/PowerShell", ".cs", ".cs", typeUse},
	{"Ruby", "rails/rails", ".rb", ".rb", `^\s*((require|require_relative|autoload :\w+,) ['"]([^'"]*/)?(\.\.?|PARENT)/|require_relative ['"])NAME['"]`},
	{"PHP", "laravel/framework", ".php", ".php", typeUse},
}

// TestSymbolRecall compares find_references and find_importers with git grep on
// real repositories. MCP_REVIEW_BENCH_CLONES lists the clones; each path holds the repository's name.
func TestSymbolRecall(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("MCP_REVIEW_BENCH_SEED"), 10, 64)
	for _, c := range symbolCases {
		t.Run(c.language, func(t *testing.T) {
			dir := cloneOf(t, c.repo)
			git, tools := gitrepo.Clone(t, dir, "--shared", "--no-checkout"), openTools(t, dir)
			// git grep is far quicker on a work tree than on packs.
			for extension := range strings.FieldsSeq(c.users + " package.json") {
				_ = git.Command("checkout", "HEAD", "--", "*"+extension).Run() // there may be none, or a blob may be missing
			}
			random := rand.New(rand.NewPCG(seed, 0))
			references, importers := c.referenceRecall(t, git, tools, random), c.importerRecall(t, git, tools, random)
			t.Logf("%s, %s at %.8s: references %s; importers %s", c.language, c.repo, git.Git("rev-parse", "HEAD"), references, importers)
			for _, r := range []recall{references, importers} {
				if len(r.missed)+len(r.extra) > 0 {
					t.Logf("missed: %q\nothers: %q", r.missed, r.extra)
				}
				if r.uses == 0 || float64(r.found) < wantedRecall*float64(r.uses) {
					t.Error("recall is under the target")
				}
			}
		})
	}
}

type recall struct {
	names, uses, found int
	missed, extra      []string
}

func (r *recall) add(name string, truth, reported map[string]bool) {
	r.names++
	for use := range truth {
		if r.uses++; reported[use] {
			r.found++
		} else {
			r.missed = append(r.missed, name+" in "+use)
		}
	}
	for use := range reported {
		if !truth[use] {
			r.extra = append(r.extra, name+" in "+use)
		}
	}
}

func (r recall) String() string {
	return fmt.Sprintf("%.1f%% (%d of %d uses of %d names, and %d others)", 100*float64(r.found)/float64(r.uses), r.found, r.uses, r.names, len(r.extra))
}

// referenceRecall counts every line that git grep finds as a true use.
func (c symbolCase) referenceRecall(t *testing.T, git *gitrepo.Repo, tools toolServers, random *rand.Rand) (r recall) {
	files, seen := filesWith(git, c.users), map[string]bool{}
	identifier := regexp.MustCompile(`\b([A-Za-z_]\w{3,})\(`)
	for _, i := range random.Perm(len(files)) {
		content, _ := os.ReadFile(filepath.Join(git.Dir, files[i])) // a clone may lack a blob
		calls := identifier.FindAllSubmatch(content, -1)
		if len(calls) == 0 {
			continue
		}
		name := string(calls[random.IntN(len(calls))][1])
		truth := map[string]bool{}
		for _, hit := range gitGrep(git, name, c.users) {
			truth[hit.file+":"+hit.line] = true
		}
		if seen[name] || len(truth) < 2 || len(truth) > maxSampledUses {
			continue
		}
		seen[name] = true
		reported := map[string]bool{}
		for _, hit := range tools.matches(t, "find_references", "name", name, c.users) {
			reported[hit.file+":"+hit.line] = true
		}
		if r.add(name, truth, reported); r.names == sampledNames {
			break
		}
	}
	return r
}

// importerRecall samples modules whose name is unique in the tree, because only there can a line tell which is meant.
func (c symbolCase) importerRecall(t *testing.T, git *gitrepo.Repo, tools toolServers, random *rand.Rand) (r recall) {
	modules := c.modulesByName(git)
	names := slices.Sorted(maps.Keys(modules))
	for _, i := range random.Perm(len(names)) {
		name, target := names[i], modules[names[i]][0]
		if len(modules[name]) > 1 || name == "" || c.language != "Go" && !hasExtension(target, c.targets) {
			continue
		}
		truth := c.trueImporters(git, name, target)
		if len(truth) == 0 || len(truth) > maxSampledUses {
			continue
		}
		reported := map[string]bool{}
		for _, hit := range tools.matches(t, "find_importers", "path", target, c.users) {
			reported[hit.file] = true
		}
		if r.add(target, truth, reported); r.names == sampledNames {
			break
		}
	}
	return r
}

// modulesByName lists what an import of each name could mean: a file, or a folder for Go and for an entry file.
func (c symbolCase) modulesByName(git *gitrepo.Repo) map[string][]string {
	modules := map[string][]string{}
	for _, module := range filesWith(git, c.namesakes()) {
		name, _, _ := strings.Cut(path.Base(module), ".")
		if c.language == "Go" || slices.Contains([]string{"index", "mod", "__init__"}, name) {
			module = path.Dir(module)
			name = path.Base(module)
		}
		if !slices.Contains(modules[name], module) {
			modules[name] = append(modules[name], module)
		}
	}
	return modules
}

func (c symbolCase) trueImporters(git *gitrepo.Repo, name, target string) map[string]bool {
	if c.importLine == typeUse && git.Command("grep", "-q", "-w", "-E", "(class|interface|trait|enum|struct|record) "+name, "--", target).Run() != nil {
		return nil // the file is not named after a type
	}
	notCode := regexp.MustCompile(`^\s*(//|/?\*|\| |namespace |#(region|endregion| [^i ])).*|\s//.*|/\*.*\*/`)
	text := regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	importLine := regexp.MustCompile(strings.NewReplacer("NAME", regexp.QuoteMeta(name), "PARENT", regexp.QuoteMeta(path.Base(path.Dir(target)))).Replace(c.importLine))
	typeImport := regexp.MustCompile(`^(?:use|import) .*?(\w+)(?:[.\\]| as )` + regexp.QuoteMeta(name) + ";")
	truth, meansAnother := map[string]bool{}, map[string]bool{target: true}
	for _, hit := range gitGrep(git, name, c.users) {
		code := notCode.ReplaceAllString(hit.text, "")
		if c.importLine == typeUse {
			code = text.ReplaceAllString(code, "")
			if owner := typeImport.FindStringSubmatch(code); owner != nil && owner[1] != path.Base(path.Dir(target)) {
				meansAnother[hit.file] = true
			}
		}
		if importLine.MatchString(code) && (c.importLine != scriptImport || !isDependency(git, code)) {
			truth[hit.file] = true
		}
	}
	maps.DeleteFunc(truth, func(file string, _ bool) bool { return meansAnother[file] })
	return truth
}

// namesakes are the extensions of the files that an import of a target's name could mean.
func (c symbolCase) namesakes() string {
	if c.importLine == scriptImport {
		return c.users
	}
	return c.targets
}

// isDependency reports whether a script's line imports an outside package, such as @scope/NAME.
func isDependency(git *gitrepo.Repo, line string) bool {
	spec := regexp.MustCompile(`['"](@[\w-]+/[\w-]+)['"]`).FindStringSubmatch(line)
	return spec != nil && git.Command("grep", "-q", "-E", `"`+spec[1]+`": *"[~^0-9]`, "--", "*package.json").Run() == nil
}

func hasExtension(file, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), path.Ext(file))
}

func filesWith(git *gitrepo.Repo, extensions string) []string {
	files := strings.Split(git.Git("ls-tree", "-r", "-z", "--name-only", "HEAD"), "\x00")
	return slices.DeleteFunc(files, func(file string) bool { return !hasExtension(file, extensions) })
}

type grepHit struct{ file, line, text string }

func gitGrep(git *gitrepo.Repo, word, extensions string) []grepHit {
	args := []string{"grep", "-I", "-n", "-z", "-w", "-F", "-e", word, "--"}
	for extension := range strings.FieldsSeq(extensions) {
		args = append(args, "*"+extension)
	}
	output, _ := git.Command(args...).Output() // fails when nothing matches
	var hits []grepHit
	for line := range strings.Lines(string(output)) {
		if fields := strings.SplitN(line, "\x00", 3); len(fields) == 3 {
			hits = append(hits, grepHit{fields[0], fields[1], strings.TrimRight(fields[2], "\r\n")})
		}
	}
	return hits
}

// matches reads every page of an answer, as a model would.
func (all toolServers) matches(t *testing.T, tool, argument, value, extensions string) []grepHit {
	var hits []grepHit
	for offset, file := 0, ""; offset >= 0; {
		answer := all.call(t, tool, fmt.Sprintf(`{%q: %q, "offset": %d}`, argument, value, offset))
		offset = -1
		for line := range strings.Lines(answer) {
			if heading, ok := strings.CutPrefix(line, "### "); ok {
				file = strings.Trim(heading, "\"\n")
			} else if number, _, ok := strings.Cut(line, "  "); ok && hasExtension(file, extensions) {
				hits = append(hits, grepHit{file: file, line: number})
			}
			_, _ = fmt.Sscanf(line, "[More follow: repeat with offset=%d", &offset)
		}
	}
	return hits
}
