package syntax

import (
	"go/token"
	"slices"
	"strings"
)

// visibility is what the languages look at to decide whether other files can use a declaration.
type visibility struct {
	decl      *Decl
	modifiers []string // the words before the name
	parent    *Decl    // nil at the top level
	label     string   // the last `private` or `public:` label above it in its class
	listed    bool     // an export statement names it
	// parentWords are the words of the parent's first line, such as `interface` or `trait`.
	parentWords []string
}

func (o *outliner) visibilityOf(d *foundDecl) visibility {
	start := o.nodes[d.outer].start
	for n := d.outer; o.wrappers[o.nodes[n].parent]; n = o.nodes[n].parent {
		// In `public int a, b` the modifiers stand before the first name.
		start = o.nodes[o.nodes[n].parent].start
	}
	v := visibility{decl: &d.Decl, modifiers: o.words(start, d.nameOffset), listed: o.exports[d.Name]}
	if d.Parent >= 0 {
		v.parent = &o.file.Decls[d.Parent]
		lineEnd := int32(len(o.source))
		if v.parent.Line < len(o.lineStarts) {
			lineEnd = o.lineStarts[v.parent.Line]
		}
		v.parentWords = o.words(o.lineStarts[v.parent.Line-1], lineEnd)
	}
	labels := o.accessors[o.nodes[d.outer].parent]
	if i, _ := slices.BinarySearch(labels, d.outer); i > 0 {
		v.label = o.text(labels[i-1])
	}
	return v
}

func (t *tree) words(start, end int32) []string {
	text := t.source[max(start, end-maxNameContext):end]
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !IsWordByte(byte(r)) })
}

func (v visibility) has(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(v.modifiers, word) })
}

func (v visibility) inside(keyword string) bool { return slices.Contains(v.parentWords, keyword) }

func exportedInGo(v visibility) bool { return token.IsExported(v.decl.Name) }

func exportedInPython(v visibility) bool {
	return !strings.HasPrefix(v.decl.Name, "_") || strings.HasSuffix(v.decl.Name, "__")
}

func exportedInJavaScript(v visibility) bool {
	if v.parent == nil || v.parent.Kind == Module {
		return v.listed || v.has("export", "exports", "declare")
	}
	return (v.parent.Exported || v.parent.Kind == Method) && !v.has("private") && !strings.HasPrefix(v.decl.Name, "#")
}

func exportedInRust(v visibility) bool {
	return v.has("pub") || v.decl.Kind == Member || v.decl.Kind == Macro || v.inside("trait") ||
		v.parent != nil && v.parent.Kind == Impl && v.inside("for")
}

func exportedInC(v visibility) bool {
	if v.parent == nil {
		return !v.has("static")
	}
	return v.label != "private" && (v.label != "" || v.decl.Kind == Member || !v.inside("class"))
}

func exportedInCSharp(v visibility) bool {
	return v.has("public", "protected", "internal") || v.parent == nil || v.decl.Kind == Member || v.inside("interface")
}

// exportedUnlessPrivate fits Java, where a name with no modifier serves its package, Ruby and PHP.
func exportedUnlessPrivate(v visibility) bool { return !v.has("private") && v.label != "private" }
