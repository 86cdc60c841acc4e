package symbols

import (
	"path"
	"strings"

	"mcp-review/internal/syntax"
)

// resolvePython returns the module, and each imported name that is a module too.
func (x *Index) resolvePython(from string, imported syntax.Import) []string {
	module := strings.TrimLeft(imported.Spec, ".")
	dots := len(imported.Spec) - len(module)
	module = strings.ReplaceAll(module, ".", "/")
	var files []string
	for _, name := range append([]string{""}, imported.Names...) {
		if dots == 0 {
			files = append(files, x.absolutePythonModule(from, path.Join(module, name))...)
			continue
		}
		base := path.Join(path.Dir(from), strings.Repeat("../", dots-1), module, name)
		files = append(files, x.firstExisting(pythonFiles(base)...)...)
	}
	return files
}

func pythonFiles(module string) []string {
	return []string{path.Join(module, "__init__.py"), module + ".py", path.Join(module, "__init__.pyi"), module + ".pyi"}
}

// absolutePythonModule looks under every folder that could be on the module search path.
func (x *Index) absolutePythonModule(from, module string) []string {
	var found []string
	for _, suffix := range pythonFiles(module) {
		for file, root := range x.endingIn(suffix) {
			// A lone module far away is more likely a namesake of a standard one.
			reachable := Within(from, root) || strings.Contains(suffix, "/") || isLayoutFolder(path.Base(root))
			if reachable && (root == "." || !x.exists(path.Join(root, "__init__.py"))) {
				found = append(found, file)
			}
		}
	}
	return nearest(from, found)
}

func (x *Index) pythonClues(target string) clues {
	if stem(target) == "__init__" {
		return clues{texts: []string{path.Base(path.Dir(target))}, under: path.Dir(target)}
	}
	return clues{texts: []string{"." + stem(target), " " + stem(target), "," + stem(target), "(" + stem(target), "\t" + stem(target), `"` + stem(target), "'" + stem(target)}}
}
