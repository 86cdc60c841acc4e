package symbols

import (
	"path"
	"strings"

	"mcp-review/internal/syntax"
)

// resolveInclude serves C and PHP. The search path is in the build's settings,
// so a file that is not beside the importer is the nearest one with that ending.
func (x *Index) resolveInclude(from string, imported syntax.Import) []string {
	if beside := x.firstExisting(path.Join(path.Dir(from), imported.Spec)); beside != nil {
		return beside
	}
	var found []string
	for file := range x.endingIn(path.Clean("/" + imported.Spec)[1:]) {
		found = append(found, file)
	}
	return nearest(from, found)
}

// resolveRequire serves Ruby, whose load path holds folders such as lib and test, or a script's own.
func (x *Index) resolveRequire(from string, imported syntax.Import) []string {
	name := strings.TrimSuffix(imported.Spec, ".rb") + ".rb"
	if strings.HasPrefix(name, ".") {
		return x.firstExisting(path.Join(path.Dir(from), name), path.Clean(name))
	}
	var found []string
	for file, root := range x.endingIn(name) {
		if root == "." || isLayoutFolder(path.Base(root)) || path.Base(path.Dir(root)) == "app" || Within(from, root) && strings.Contains(name, "/") {
			found = append(found, file)
		}
	}
	return nearest(from, found)
}

// nameClues fit the languages in which an import ends in the file's name.
func (x *Index) nameClues(target string) clues {
	name := stem(target)
	return clues{texts: []string{path.Base(target), name + `"`, name + "'"}}
}
