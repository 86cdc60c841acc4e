package symbols

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxExtends bounds a chain of tsconfig files, which may be a loop.
const maxExtends = 5

// pathAliases maps import names to paths. A name and its paths may each hold one *.
type pathAliases struct {
	dir     string
	targets map[string]pathList
}

// pathList is a path, a list of them, or an object of conditions such as "import" and "require".
type pathList []string

// UnmarshalJSON collects the paths at any depth.
func (l *pathList) UnmarshalJSON(data []byte) error {
	var one string
	var list []pathList
	var conditions map[string]pathList
	switch {
	case json.Unmarshal(data, &one) == nil && one != "":
		*l = pathList{one}
	case json.Unmarshal(data, &list) == nil:
		*l = slices.Concat(list...)
	case json.Unmarshal(data, &conditions) == nil:
		for _, condition := range slices.Sorted(maps.Keys(conditions)) {
			*l = append(*l, conditions[condition]...)
		}
	}
	return nil
}

// expand returns the paths that a name may stand for, those of the most specific alias first.
func (a pathAliases) expand(name string) []string {
	var paths []string
	for _, target := range a.targets[name] {
		paths = append(paths, path.Join(a.dir, target))
	}
	var fitting []string
	for alias := range a.targets {
		if prefix, suffix, wild := strings.Cut(alias, "*"); wild && strings.HasPrefix(name, prefix) && strings.HasSuffix(name[len(prefix):], suffix) {
			fitting = append(fitting, alias)
		}
	}
	slices.SortFunc(fitting, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), strings.Compare(a, b)) })
	for _, alias := range fitting {
		prefix, suffix, _ := strings.Cut(alias, "*")
		for _, target := range a.targets[alias] {
			paths = append(paths, path.Join(a.dir, strings.Replace(target, "*", name[len(prefix):len(name)-len(suffix)], 1)))
		}
	}
	return paths
}

type packageJSON struct {
	Name, Source, Module, Main, Types string
	Exports                           json.RawMessage
	Imports                           map[string]pathList
}

func (p *packageJSON) exports() pathAliases {
	exports := pathAliases{}
	_ = json.Unmarshal(p.Exports, &exports.targets) // absent, or a single path
	return exports
}

// subpaths lists what can follow the package's name in an import, starting with nothing.
func (p *packageJSON) subpaths() []string {
	subpaths := []string{""}
	for key := range p.exports().targets {
		if subpath, ok := strings.CutPrefix(key, "./"); ok {
			subpaths = append(subpaths, subpath)
		}
	}
	return subpaths
}

// entries lists the files that the package offers under a subpath.
func (p *packageJSON) entries(subpath string) []string {
	exports := p.exports()
	if subpath != "" {
		return exports.expand("./" + subpath)
	}
	main := exports.targets["."]
	if main == nil {
		_ = json.Unmarshal(p.Exports, &main)
	}
	return slices.DeleteFunc(slices.Concat([]string{p.Source}, main, []string{p.Module, p.Main, p.Types}), func(entry string) bool { return entry == "" })
}

// readJSON reads JSON that may have comments. What it cannot read stays unset: a broken file defines no names.
func readJSON[T any](x *Index, file string) *T {
	value := new(T)
	if data, err := hujson.Standardize([]byte(x.unmasked(file).Content)); err == nil {
		_ = json.Unmarshal(data, value)
	}
	return value
}

func (x *Index) manifest(dir string) *packageJSON {
	return x.manifests.get(path.Join(dir, "package.json"), func(file string) *packageJSON { return readJSON[packageJSON](x, file) })
}

// readPackages maps the name of each package in the tree to its manifests.
func (x *Index) readPackages() map[string][]string {
	packages := map[string][]string{}
	for _, file := range x.Named("package.json") {
		if name := x.manifest(path.Dir(file)).Name; name != "" {
			packages[name] = append(packages[name], file)
		}
	}
	return packages
}

// aliasesIn returns the aliases that a folder's tsconfig, jsconfig and package files define.
func (x *Index) aliasesIn(dir string) []pathAliases {
	return x.tsconfigs.get(dir, func(dir string) []pathAliases {
		var aliases []pathAliases
		for name, entries := range Children(x.files(), dir) {
			if name == "package.json" {
				aliases = append(aliases, pathAliases{dir, x.manifest(dir).Imports})
			} else if (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig")) && strings.HasSuffix(name, ".json") {
				paths, baseURL := x.readTSConfig(entries[0].Path, maxExtends)
				aliases = append(aliases, pathAliases{cmp.Or(baseURL, paths.dir), paths.targets})
				if baseURL != "" {
					aliases = append(aliases, pathAliases{baseURL, map[string]pathList{"*": {"*"}}})
				}
			}
		}
		return aliases
	})
}

func (x *Index) readTSConfig(file string, depth int) (paths pathAliases, baseURL string) {
	config := readJSON[struct {
		Extends         pathList
		CompilerOptions struct {
			BaseURL string
			Paths   map[string]pathList
		}
	}](x, file)
	dir := path.Dir(file)
	for _, parent := range config.Extends[:min(len(config.Extends), depth)] {
		inherited, inheritedURL := x.readTSConfig(path.Join(dir, strings.TrimSuffix(parent, ".json")+".json"), depth-1)
		if baseURL = cmp.Or(inheritedURL, baseURL); inherited.targets != nil {
			paths = inherited
		}
	}
	if config.CompilerOptions.Paths != nil {
		paths = pathAliases{dir, config.CompilerOptions.Paths}
	}
	if config.CompilerOptions.BaseURL != "" {
		baseURL = path.Join(dir, config.CompilerOptions.BaseURL)
	}
	return paths, baseURL
}
