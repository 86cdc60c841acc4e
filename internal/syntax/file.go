// Package syntax outlines source files: declarations, calls, imports and
// inheritance. One engine serves every language; a language is a row in
// language.go and a file in queries/.
package syntax

import (
	"sync"

	"mcp-review/internal/snapshot"
)

// File is the outline of one source file. It is shared, so treat it as read-only.
type File struct {
	// Parsed is false without a grammar, or past a limit on size, time or memory.
	Parsed bool
	// Decls is ordered by position, an outer declaration before those inside it.
	Decls   []Decl
	Calls   []Ref
	Imports []Import
	// Namespaces holds the packages or namespaces that a Java, C# or PHP file declares.
	Namespaces []string
	// ExportLines are statements that export without declaring: `export {a}`, `pub use`.
	ExportLines []snapshot.Span

	lines []lineKind // indexed by line number

	indexOwners sync.Once
	owners      []*Decl // the same
}

// Kind says what a declaration declares.
type Kind string

// The kinds of declaration. Each is also the name of a capture in the query files.
const (
	Function Kind = "function"
	Method   Kind = "method"
	Type     Kind = "type"
	Field    Kind = "field"
	Constant Kind = "constant"
	Variable Kind = "variable"
	Member   Kind = "member" // of an enum
	Macro    Kind = "macro"
	Module   Kind = "module"
	Impl     Kind = "impl" // a Rust impl block or a Java anonymous class, named after its type
	Test     Kind = "test" // a describe, it or t.Run block, named by its title
)

// IsCode reports whether the declaration's body is statements, so that names declared in it are local.
func (k Kind) IsCode() bool { return k == Function || k == Method || k == Test }

// Decl is one declaration. Local variables are not listed.
type Decl struct {
	Name      string
	Kind      Kind
	Container string        // the class, or the receiver's type
	Span      snapshot.Span // with its doc comment and attributes
	Line      int           // of the name
	Signature snapshot.Span
	Bases     []string // what it extends, implements, includes or embeds, unqualified
	Exported  bool
	Prototype bool // a function or method with no body
	Parent    int  // index in File.Decls, or -1
}

// Ref is a call or a construction. Qualifier is the name before the last dot, if any.
type Ref struct {
	Name, Qualifier string
	Line            int
}

// Import is one imported module as the source spells it. Grouped imports
// (`use a::{b, c}`) become one Import each.
type Import struct {
	Spec  string
	Names []string
	Line  int
}

type lineKind uint8

const (
	codeLine lineKind = iota
	commentLine
	docstringLine // documents what is above it, unlike a comment
	attributeLine
)

// Enclosing returns the innermost declaration that holds the line, or nil.
// A field that a constructor assigns gives way to that constructor.
func (f *File) Enclosing(line int) *Decl {
	if line < 1 || line >= len(f.lines) {
		return nil
	}
	f.indexOwners.Do(f.findOwners)
	return f.owners[line]
}

func (f *File) findOwners() {
	f.owners = make([]*Decl, len(f.lines))
	for i := range f.Decls {
		d := &f.Decls[i]
		if d.Kind == Field && d.Parent >= 0 && f.Decls[d.Parent].Kind.IsCode() || i > 0 && d.Span == f.Decls[i-1].Span && !d.Kind.IsCode() {
			continue
		}
		for line := d.Span.Start; line <= d.Span.End; line++ {
			if owner := f.owners[line]; owner == nil || d.Span.Len() < owner.Span.Len() || d.Span == owner.Span && d.Kind.IsCode() {
				f.owners[line] = d
			}
		}
	}
}

// InComment reports whether the line holds nothing but a comment or docstring.
func (f *File) InComment(line int) bool {
	return line > 0 && line < len(f.lines) && (f.lines[line] == commentLine || f.lines[line] == docstringLine)
}
