package syntax

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcp-review/internal/snapshot"
)

// outliner turns the matches of a query into a File. queries/README.md lists the captures.
type outliner struct {
	*tree
	language *Language
	query    *query
	file     *File

	decls     map[int32]*foundDecl // by the offset of the name
	imports   map[int32]int        // the node of the spec -> index in file.Imports
	bases     []int32
	wrappers  map[int32]bool
	exports   map[string]bool
	accessors map[int32][]int32 // a class body -> its `private` and `public:` labels
}

func outline(language *Language, t *tree, deadline time.Time) *File {
	o := &outliner{
		tree: t, language: language, query: language.query(),
		file:  &File{Parsed: true, lines: make([]lineKind, len(t.lineStarts)+1)},
		decls: map[int32]*foundDecl{}, imports: map[int32]int{}, wrappers: map[int32]bool{},
		exports: map[string]bool{}, accessors: map[int32][]int32{},
	}
	o.query.run(t, o.record)
	if !o.settleDecls(deadline) {
		return &File{}
	}
	slices.SortStableFunc(o.file.Calls, func(a, b Ref) int { return cmp.Compare(a.Line, b.Line) })
	return o.file
}

func (o *outliner) record(m *match) {
	for _, c := range m.captures {
		switch c.name {
		case "call":
			o.recordCall(c.node, m.node("qualifier"))
		case "comment":
			o.markLines(c.node, commentLine)
		case "docstring":
			o.markLines(c.node, docstringLine)
		case "attribute":
			o.markLines(c.node, attributeLine)
		case "wrapper":
			o.wrappers[c.node] = true
		case "base":
			o.bases = append(o.bases, c.node)
		case "access":
			body := o.nodes[c.node].parent
			o.accessors[body] = append(o.accessors[body], c.node)
		case "export":
			o.exports[o.text(c.node)] = true
		case "export_line":
			o.file.ExportLines = append(o.file.ExportLines, snapshot.Span{Start: o.firstLine(c.node), End: o.lastLine(c.node)})
		case "namespace":
			o.file.Namespaces = append(o.file.Namespaces, strings.Clone(o.text(c.node)))
		case "import":
			o.recordImport(c.node, "", m.node("imported"))
		case "relative_import":
			o.recordImport(c.node, "./", noNode)
		case "grouped_import":
			for _, spec := range expandGroups(o.text(c.node)) {
				o.file.Imports = append(o.file.Imports, Import{Spec: spec, Line: o.firstLine(c.node)})
			}
		case string(Function), string(Method), string(Type), string(Field), string(Constant), string(Variable),
			string(Member), string(Macro), string(Module), string(Impl), string(Test):
			o.recordDecl(Kind(c.name), c.node, m)
		}
	}
}

// markLines gives the kind to the lines that the node has to itself.
func (o *outliner) markLines(n int32, kind lineKind) {
	first, last := o.firstLine(n), o.lastLine(n)
	ownsFirst, ownsLast := o.ownsLines(n)
	if !ownsFirst {
		first++
	}
	if !ownsLast {
		last--
	}
	for line := first; line <= last; line++ {
		o.file.lines[line] = kind
	}
}

func (o *outliner) recordCall(callee, qualifier int32) {
	name := o.nameOf(callee)
	if name.text == "" {
		return
	}
	if qualifier != noNode {
		name.qualifier = o.nameOf(qualifier).text
	}
	o.file.Calls = append(o.file.Calls, Ref{Name: name.text, Qualifier: name.qualifier, Line: o.lineAt(name.offset)})
}

func (o *outliner) recordImport(spec int32, prefix string, name int32) {
	i, seen := o.imports[spec]
	if !seen {
		i = len(o.file.Imports)
		o.imports[spec] = i
		text := prefix + strings.Trim(o.text(spec), quotes+"<>")
		o.file.Imports = append(o.file.Imports, Import{Spec: strings.Clone(text), Line: o.firstLine(spec)})
	}
	if name != noNode {
		o.file.Imports[i].Names = append(o.file.Imports[i].Names, strings.Clone(o.text(name)))
	}
}
