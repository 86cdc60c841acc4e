package symbols

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// In Java, C# and PHP a file depends on another when it uses one of its types:
// by an import, by the full name, or from within the same namespace.

func (x *Index) namespaceLinks(from source, target string) []link {
	var links []link
	if target != "" {
		declaring := x.source(target)
		for _, name := range topLevelNames(declaring) {
			for _, namespace := range namespacesOf(declaring) {
				if line := x.useOf(from, namespace, name, firstMention(from, name)); line > 0 {
					links = append(links, link{line, target})
				}
			}
		}
		return links
	}
	// Without a target, rely on the convention that a type's file has its name.
	seen := map[string]bool{stem(from.Path): true}
	for i, line := range from.Lines {
		for name := range strings.FieldsFuncSeq(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if seen[name] || from.InComment(i+1) {
				continue
			}
			seen[name] = true
			files := x.Named(name + path.Ext(from.Path))
			if strings.HasPrefix(strings.TrimSpace(line), "[") {
				files = slices.Concat(files, x.Named(name+"Attribute.cs"))
			}
			for _, file := range files {
				if line := x.useOf(from, x.namespaces.get(file, x.readNamespace), stem(file), i+1); line > 0 {
					links = append(links, link{line, file})
				}
			}
		}
	}
	return links
}

func (x *Index) phpLinks(from source, target string) []link {
	included := eachImport(func(x *Index, from string, imported syntax.Import) []string {
		if !strings.HasSuffix(imported.Spec, ".php") {
			return nil
		}
		return x.resolveInclude(from, imported)
	})
	return append(included(x, from, target), x.namespaceLinks(from, target)...)
}

func (x *Index) namespaceClues(target string) clues {
	c := clues{texts: []string{path.Base(target)}}
	for _, name := range topLevelNames(x.source(target)) {
		c.texts = append(c.texts, shortName(name))
	}
	return c
}

func shortName(name string) string { return cmp.Or(strings.TrimSuffix(name, "Attribute"), name) }

// topLevelNames lists the names by which other files reach a file.
func topLevelNames(file source) []string {
	var names []string
	for _, d := range file.Decls {
		// A C# extension method is called without its class's name.
		extension := d.Kind == syntax.Method && strings.Contains(strings.Join(file.Slice(d.Signature), ""), "(this ")
		if (d.Parent < 0 || extension) && !slices.Contains(names, d.Name) {
			names = append(names, d.Name)
		}
	}
	if len(file.Namespaces) == 0 && declaredNamespace(file.Text) != "" { // the parse went astray
		names = append(names, stem(file.Path))
	}
	return names
}

// namespacesOf does not rely on the parse alone, which C#'s #if can derail.
func namespacesOf(file source) []string {
	if len(file.Namespaces) == 0 {
		return []string{declaredNamespace(file.Text)}
	}
	return file.Namespaces
}

// readNamespace spares a parse of every file that a type's name points to.
func (x *Index) readNamespace(file string) string { return declaredNamespace(x.unmasked(file)) }

func declaredNamespace(text *snapshot.Text) string {
	for _, line := range text.Lines {
		if !strings.Contains(line, "package") && !strings.Contains(line, "namespace") {
			continue
		}
		if words := strings.Fields(strings.TrimPrefix(line, "<?php")); len(words) > 1 && (words[0] == "package" || words[0] == "namespace") {
			return strings.TrimRight(words[1], ";{")
		}
	}
	return ""
}

// firstMention returns the first line of code that holds the name, or 0. C# writes NameAttribute as [Name].
func firstMention(file source, name string) int {
	short := shortName(name)
	for i, line := range file.Lines {
		if strings.Contains(line, short) && !file.InComment(i+1) && (indexWord([]byte(line), name, 0) >= 0 ||
			strings.HasPrefix(strings.TrimSpace(line), "[") && indexWord([]byte(line), short, 0) >= 0) {
			return i + 1
		}
	}
	return 0
}

// useOf returns the line that shows that a name, first mentioned on the given line, is the namespace's; or 0.
func (x *Index) useOf(from source, namespace, name string, mention int) int {
	if mention == 0 {
		return 0
	}
	family, separator := syntax.FamilyOf(from.Path), "."
	if family == syntax.FamilyPHP {
		separator = `\`
	}
	full := strings.TrimPrefix(namespace+separator+name, separator)
	opened, shadowed := 0, false
	for _, imported := range from.Imports {
		switch spec := strings.TrimPrefix(imported.Spec, separator); {
		case spec == full || strings.HasPrefix(spec, full+".") && family != syntax.FamilyPHP:
			return imported.Line
		case spec == namespace:
			opened = imported.Line
		case strings.HasSuffix(spec, separator+name) && family != syntax.FamilyCSharp:
			shadowed = true
		}
	}
	if line := qualifiedMention(from, full, separator); line > 0 {
		return line
	}
	switch {
	case shadowed:
		return 0
	case opened > 0:
		return opened
	case isInside(from, namespace), family == syntax.FamilyCSharp && x.usedGlobally(from.Path, namespace):
		return mention
	}
	return 0
}

// isInside reports whether a file sees a namespace's names by being in it. In C# it also sees the outer namespaces'.
func isInside(file source, namespace string) bool {
	return slices.ContainsFunc(namespacesOf(file), func(own string) bool {
		return own == namespace || syntax.FamilyOf(file.Path) == syntax.FamilyCSharp && (namespace == "" || strings.HasPrefix(own, namespace+"."))
	})
}

// qualifiedMention finds a full name, or the end of one whose start the file is inside or has imported.
func qualifiedMention(file source, full, separator string) int {
	segments := strings.Split(full, separator)
	for i := range len(segments) - 1 {
		first := strings.Join(segments[:i+1], separator)
		if i == 0 || isInside(file, strings.Join(segments[:i], separator)) ||
			slices.ContainsFunc(file.Imports, func(imported syntax.Import) bool { return imported.Spec == first }) {
			if line := firstMention(file, strings.Join(segments[i:], separator)); line > 0 {
				return line
			}
		}
	}
	return 0
}

// usedGlobally reports whether a C# project opens the namespace for all its files.
func (x *Index) usedGlobally(file, namespace string) bool {
	for dir := range Ancestors(file) {
		if slices.Contains(x.globalUsings.get(dir, x.readGlobalUsings), namespace) {
			return true
		}
	}
	return false
}

func (x *Index) readGlobalUsings(dir string) []string {
	var namespaces []string
	for name, entries := range Children(x.files(), dir) {
		if strings.HasSuffix(name, "Usings.cs") {
			for _, imported := range x.source(entries[0].Path).Imports {
				namespaces = append(namespaces, imported.Spec)
			}
		}
	}
	return namespaces
}
