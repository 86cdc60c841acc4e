package symbols

import (
	"path"
	"strings"

	"mcp-review/internal/syntax"
)

type goModule struct{ path, dir string }

func (x *Index) readGoModules() []goModule {
	var modules []goModule
	for _, file := range x.Named("go.mod") {
		for _, line := range x.unmasked(file).Lines {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
				modules = append(modules, goModule{strings.Trim(words[1], `"`), path.Dir(file)})
				break
			}
		}
	}
	return modules
}

// resolveGo returns the files of the imported package, without its tests.
func (x *Index) resolveGo(from string, imported syntax.Import) []string {
	var owner goModule
	for _, module := range x.goModules() {
		// The longest module path owns a package. Fixtures may share a path: the importer's own comes first.
		if Within(imported.Spec, module.path) && (len(module.path) > len(owner.path) || module.path == owner.path && Within(from, module.dir)) {
			owner = module
		}
	}
	if owner.path != "" {
		return x.goPackage(path.Join(owner.dir, imported.Spec[len(owner.path):]))
	}
	for dir := range Ancestors(from) {
		if files := x.goPackage(path.Join(dir, "vendor", imported.Spec)); files != nil {
			return files
		}
	}
	return nil
}

func (x *Index) goPackage(dir string) []string {
	var files []string
	for name, entries := range Children(x.files(), dir) {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files = append(files, entries[0].Path)
		}
	}
	return files
}

func (x *Index) goClues(target string) clues {
	dir := path.Dir(target)
	var c clues
	add := func(importPath string) { c.texts = append(c.texts, `"`+importPath+`"`, "`"+importPath+"`") }
	if _, vendored, ok := strings.Cut("/"+dir, "/vendor/"); ok {
		add(vendored)
	}
	for _, module := range x.goModules() {
		if Within(dir, module.dir) {
			add(path.Join(module.path, strings.TrimPrefix(dir+"/", module.dir+"/")))
		}
	}
	return c
}
