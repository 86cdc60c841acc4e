package symbols

import (
	"path"
	"slices"
	"strings"

	"mcp-review/internal/syntax"
)

func (x *Index) resolveJavaScript(from string, imported syntax.Import) []string {
	spec, _, _ := strings.Cut(imported.Spec, "?")
	if strings.HasPrefix(spec, ".") {
		return x.scriptAt(path.Join(path.Dir(from), spec))
	}
	for dir := range Ancestors(from) {
		for _, aliases := range x.aliasesIn(dir) {
			if files := x.firstScript(aliases.expand(spec)); files != nil {
				return files
			}
		}
	}
	if files := x.resolveWorkspacePackage(from, spec); files != nil {
		return files
	}
	// Bundlers define these in code that we do not run, and nearly always in the same way.
	for prefix, folder := range map[string]string{"@/": "src", "~/": "src", "$lib/": "src/lib", "/": "."} {
		if rest, ok := strings.CutPrefix(spec, prefix); ok {
			return x.scriptAt(path.Join(x.packageDir(from), folder, rest))
		}
	}
	return nil
}

func (x *Index) resolveWorkspacePackage(from, spec string) []string {
	parts := strings.Split(spec, "/")
	nameParts := 1
	if strings.HasPrefix(spec, "@") && len(parts) > 1 {
		nameParts = 2
	}
	subpath := path.Join(parts[nameParts:]...)
	for _, manifest := range nearest(from, x.packages()[path.Join(parts[:nameParts]...)]) {
		if files := x.packageEntry(path.Dir(manifest), subpath); files != nil {
			return files
		}
	}
	return nil
}

// packageEntry finds the source of a package's main file (subpath "") or of one of its other entries.
func (x *Index) packageEntry(dir, subpath string) []string {
	var candidates []string
	for _, entry := range x.manifest(dir).entries(subpath) {
		// Built files are rarely committed; their sources mirror them under src.
		_, inBuild, _ := strings.Cut(path.Clean(entry), "/")
		candidates = append(candidates, path.Join(dir, entry), path.Join(dir, "src", strings.TrimSuffix(inBuild, ".d.ts")))
	}
	for _, candidate := range append(candidates, path.Join(dir, subpath), path.Join(dir, "src", subpath)) {
		if files := x.scriptFile(candidate); files != nil {
			return files
		}
	}
	return nil
}

func (x *Index) firstScript(candidates []string) []string {
	for _, candidate := range candidates {
		if files := x.scriptAt(candidate); files != nil {
			return files
		}
	}
	return nil
}

func (x *Index) scriptAt(base string) []string {
	if files := x.scriptFile(base); files != nil || !x.exists(path.Join(base, "package.json")) {
		return files
	}
	return x.packageEntry(base, "")
}

// scriptFile completes a path with an extension or an index file. TypeScript names a.ts as a.js.
func (x *Index) scriptFile(base string) []string {
	candidates := []string{base}
	bare := strings.TrimSuffix(base, path.Ext(base))
	switch path.Ext(base) {
	case ".js", ".jsx":
		candidates = append(candidates, bare+".ts", bare+".tsx", bare+".d.ts")
	case ".mjs":
		candidates = append(candidates, bare+".mts", bare+".d.mts", bare+".ts")
	case ".cjs":
		candidates = append(candidates, bare+".cts", bare+".d.cts", bare+".ts")
	}
	for _, start := range []string{base, path.Join(base, "index")} {
		for _, extension := range [...]string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".vue", ".json"} {
			candidates = append(candidates, start+extension)
		}
	}
	return x.firstExisting(candidates...)
}

func (x *Index) packageDir(file string) string {
	for dir := range Ancestors(file) {
		if x.exists(path.Join(dir, "package.json")) {
			return dir
		}
	}
	return "."
}

func (x *Index) javaScriptClues(target string) clues {
	var c clues
	add := func(name string) { c.texts = append(c.texts, "/"+name, `"`+name, "'"+name, "`"+name, "#"+name) }
	name := strings.TrimSuffix(stem(target), ".d")
	add(name)
	if name == "index" {
		c.under = path.Dir(target)
		add(path.Base(c.under))
	}
	// A package's name or an alias can stand for the file with no word in common.
	for dir := range Ancestors(target) {
		manifest := x.manifest(dir)
		for _, subpath := range manifest.subpaths() {
			if x.exists(path.Join(dir, "package.json")) && slices.Contains(x.packageEntry(dir, subpath), target) {
				spec := path.Join(manifest.Name, subpath)
				c.texts, c.under = append(c.texts, spec+`"`, spec+"'"), dir
				add(path.Base(dir))
			}
		}
	}
	for _, config := range slices.Concat(x.Named("tsconfig.json"), x.Named("jsconfig.json"), x.Named("package.json")) {
		for _, aliases := range x.aliasesIn(path.Dir(config)) {
			for alias := range aliases.targets {
				if !strings.Contains(alias, "*") && slices.Contains(x.firstScript(aliases.expand(alias)), target) {
					c.texts = append(c.texts, alias)
				}
			}
		}
	}
	c.texts = slices.Compact(slices.Sorted(slices.Values(c.texts)))
	return c
}
