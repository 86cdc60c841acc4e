package symbols

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcp-review/internal/syntax"
)

// A module is named here by its folder: src/a/b stands for src/a/b.rs or src/a/b/mod.rs.

var cratePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(crate|super)(::\w+)+`) })

// readCrates maps the name of each crate to its root module.
func (x *Index) readCrates() map[string]string {
	crates := map[string]string{}
	for _, manifest := range x.Named("Cargo.toml") {
		section := ""
		for _, line := range x.unmasked(manifest).Lines {
			key, value, _ := strings.Cut(line, "=")
			if key = strings.TrimSpace(key); strings.HasPrefix(key, "[") {
				section = key
			}
			if quoted := strings.Split(value, `"`); key == "name" && len(quoted) > 2 && (section == "[package]" || section == "[lib]") {
				crates[strings.ReplaceAll(quoted[1], "-", "_")] = path.Join(path.Dir(manifest), "src")
			}
		}
	}
	return crates
}

func (x *Index) rustLinks(from source, _ string) []link {
	var links []link
	add := func(spec string, line int) {
		for _, target := range x.resolveRust(from, spec, line) {
			links = append(links, link{line, target})
		}
	}
	for _, imported := range from.Imports {
		add(imported.Spec, imported.Line)
	}
	// A full path needs no `use`, and a `use` within a macro is not parsed.
	for i, line := range from.Lines {
		if !from.InComment(i+1) && strings.Contains(line, "::") && !strings.Contains(line, "::{") {
			for _, spec := range cratePath().FindAllString(line, -1) {
				add(spec, i+1)
			}
		}
	}
	return links
}

// resolveRust returns the file of the innermost module that the path names.
func (x *Index) resolveRust(from source, spec string, line int) []string {
	module := x.rustModule(from.Path)
	own := module
	for _, d := range from.Decls {
		if d.Kind == syntax.Module && d.Span.Contains(line) && d.Line < line {
			module = path.Join(module, d.Name)
		}
	}
	segments := strings.Split(strings.TrimPrefix(spec, "::"), "::")
	switch first := segments[0]; {
	case first == "crate":
		module, segments = x.rustRoot(from.Path), segments[1:]
	case first == "self" || first == "super" || x.rustFile(path.Join(module, first)) != nil:
	case x.crates()[first] != "":
		module, segments = x.crates()[first], segments[1:]
	default:
		return nil
	}
	for _, segment := range segments {
		if segment == "super" {
			module = path.Dir(module)
		} else if child := path.Join(module, segment); x.rustFile(child) != nil {
			module = child
		} else if segment != "self" {
			break
		}
	}
	if module == own {
		return nil
	}
	return x.rustFile(module)
}

func (x *Index) rustFile(module string) []string {
	return x.firstExisting(module+".rs", path.Join(module, "mod.rs"), path.Join(module, "lib.rs"), path.Join(module, "main.rs"))
}

func (x *Index) rustModule(file string) string {
	dir := path.Dir(file)
	if slices.Contains([]string{"mod", "lib", "main", "build"}, stem(file)) && (stem(file) != "build" || x.exists(path.Join(dir, "Cargo.toml"))) ||
		path.Base(dir) != "src" && x.holdsRustTargets(dir) {
		return dir
	}
	return path.Join(dir, stem(file))
}

// holdsRustTargets reports whether each file in the folder is the root of a crate of its own.
func (x *Index) holdsRustTargets(dir string) bool {
	return strings.HasSuffix("/"+dir, "/src/bin") ||
		slices.Contains([]string{"tests", "examples", "benches"}, path.Base(dir)) && x.exists(path.Join(dir, "../Cargo.toml"))
}

func (x *Index) rustRoot(file string) string {
	for dir := range Ancestors(file) {
		if x.holdsRustTargets(dir) || x.firstExisting(path.Join(dir, "lib.rs"), path.Join(dir, "main.rs")) != nil {
			return dir
		}
	}
	return path.Dir(file)
}

func (x *Index) rustClues(target string) clues {
	module := x.rustModule(target)
	c := clues{texts: []string{stem(target), path.Base(module)}, under: module}
	if stem(target) == "mod" || stem(target) == "lib" {
		c.texts = c.texts[1:]
	}
	for name, root := range x.crates() {
		if root == module {
			c.texts = append(c.texts, name)
		}
	}
	return c
}
