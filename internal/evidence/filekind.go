package evidence

import (
	"path"
	"slices"
	"strings"

	"mcp-review/internal/syntax"
)

// A file's family says which other files can use its names. Beside the
// families of package syntax, each other extension is a family, and these are:
const (
	settings = "settings" // configuration and data, which any language may read
	inert    = ""         // prose, lock files and other people's code: never searched
)

// familyOf returns the family of a path.
func familyOf(file string) string {
	name := strings.ToLower(path.Base(file))
	if isThirdParty(file) || strings.Contains(name, ".min.") || strings.Contains(name, "-lock.") {
		return inert
	}
	if family := syntax.FamilyOf(file); family != "" {
		return family
	}
	switch extension := path.Ext(name); extension {
	case ".kt", ".kts", ".scala", ".groovy":
		return syntax.FamilyJava
	case ".astro":
		return syntax.FamilyJavaScript
	case ".erb", ".haml", ".slim":
		return syntax.FamilyRuby
	case ".cshtml", ".razor", ".xaml", ".vb", ".fs":
		return syntax.FamilyCSharp
	case ".m", ".mm", ".cu":
		return syntax.FamilyC
	case ".pyx":
		return syntax.FamilyPython
	case ".yml", ".yaml", ".toml", ".json", ".ini", ".cfg", ".conf", ".properties", ".env", ".proto", ".graphql", ".sql", ".html":
		return settings
	case ".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".rdoc", ".lock", ".sum", ".mod", ".map", ".svg", ".snap", ".csv", ".po":
		return inert
	case "":
		if name == "dockerfile" || name == "makefile" {
			return settings
		}
		return inert
	default:
		return extension
	}
}

// hasImplicitReceiver reports whether a language reaches members by their bare names.
func hasImplicitReceiver(family string) bool {
	switch family {
	case syntax.FamilyGo, syntax.FamilyPython, syntax.FamilyJavaScript, syntax.FamilyRust, syntax.FamilyPHP:
		return false
	}
	return true
}

func isThirdParty(file string) bool {
	return hasFolder(file, "vendor", "node_modules", "third_party")
}

func hasFolder(file string, names ...string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(names, folder) {
			return true
		}
	}
	return false
}

// moduleOf is the name by which other files refer to this one: its stem, or
// its folder where the language or the stem makes the folder the module.
func moduleOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	switch {
	case syntax.FamilyOf(file) == syntax.FamilyGo, stem == "index", stem == "mod", stem == "lib", stem == "__init__":
		return path.Base(path.Dir(file))
	}
	return stem
}

// camelCase spells a module as its main type usually is: pool_chunk as PoolChunk.
func camelCase(module string) string {
	var name strings.Builder
	for part := range strings.FieldsFuncSeq(module, func(r rune) bool { return r == '_' || r == '-' }) {
		name.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return name.String()
}

// nameKey hashes a name so that its spellings agree: PoolChunk, pool_chunk, poolChunk.
func nameKey(name string) uint32 {
	var key uint32
	for i := range len(name) {
		if c := name[i]; c != '_' && c != '-' {
			key = key*16777619 ^ uint32(c|0x20)
		}
	}
	return key
}

// sharedDepth is the share of two folders' levels that they have in common.
func sharedDepth(a, b string) float64 {
	shared := 0
	for i := 0; i < len(a) && i < len(b) && a[i] == b[i]; i++ {
		if (i+1 == len(a) || a[i+1] == '/') && (i+1 == len(b) || b[i+1] == '/') {
			shared++
		}
	}
	return float64(shared) / float64(max(strings.Count(a, "/"), strings.Count(b, "/"))+1)
}
