package syntax

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"mcp-review/internal/snapshot"
)

// foundDecl is a declaration whose place among the others is not yet known.
type foundDecl struct {
	Decl
	order      int // of the rule: where two fit one name, the earlier wins
	node       int32
	outer      int32 // node with its wrappers, such as `export` or `template<>`
	nameOffset int32
}

func (o *outliner) recordDecl(kind Kind, n int32, m *match) {
	nameNode, isFunction := o.declaredName(m.node("name"))
	name := o.nameOf(nameNode)
	if earlier := o.decls[name.offset]; name.text == "" || earlier != nil && earlier.order <= m.rule.order {
		return
	}
	if isFunction && (kind == Variable || kind == Field) {
		kind = Function
	}
	d := &foundDecl{Decl: Decl{Name: name.text, Kind: kind, Line: o.lineAt(name.offset)}, order: m.rule.order, node: n, nameOffset: name.offset}
	if container := m.node("container"); container != noNode {
		d.Container = o.nameOf(container).text
	} else if kind == Function && name.qualifier != "this" && name.qualifier != "exports" {
		d.Container = name.qualifier
	}
	o.decls[name.offset] = d
}

// declaredName finds the name in a C declarator such as `*(*name[2])(int)`, and
// whether it names a function. Any other node is its own name.
func (o *outliner) declaredName(n int32) (name int32, isFunction bool) {
	for o.language.Family == FamilyC && !o.isLeaf(n) {
		inner := o.child(n, o.query.declarator)
		if inner == noNode {
			if !strings.HasSuffix(o.query.grammar.NodeKindForId(o.nodes[n].symbol), "_declarator") {
				break
			}
			inner = n + 1
		}
		isFunction = o.nodes[n].symbol == o.query.functionDeclarator
		n = inner
	}
	return n, isFunction
}

// settleDecls nests the declarations, and drops local variables and repeated field assignments.
// It reports false when the time is up.
func (o *outliner) settleDecls(deadline time.Time) bool {
	found := slices.SortedFunc(maps.Values(o.decls), func(a, b *foundDecl) int {
		return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.nameOffset, b.nameOffset))
	})
	type member struct{ container, name string }
	fields := map[member]bool{}
	var nodes []int32 // of file.Decls
	parent := -1
	for _, d := range found {
		if time.Now().After(deadline) {
			return false
		}
		for parent >= 0 && (d.node == nodes[parent] || d.node >= o.nodes[nodes[parent]].after) {
			parent = o.file.Decls[parent].Parent
		}
		d.Parent = parent
		local := parent >= 0 && o.file.Decls[parent].Kind.IsCode()
		o.placeInParent(d)
		if local && (d.Kind == Variable || d.Kind == Constant || d.Kind == Field && fields[member{d.Container, d.Name}]) {
			continue
		}
		if d.Kind == Field {
			fields[member{d.Container, d.Name}] = true
		}
		o.measure(d)
		d.Exported = d.Kind != Test && d.Kind != Impl && (!local || d.Kind == Field) && o.language.exported(o.visibilityOf(d))
		parent = len(nodes)
		nodes = append(nodes, d.node)
		o.file.Decls = append(o.file.Decls, d.Decl)
	}
	o.attachBases(nodes)
	return true
}

// placeInParent settles what depends on where a declaration stands: its container, and function or method.
func (o *outliner) placeInParent(d *foundDecl) {
	owner := d.Parent
	if d.Kind == Field && owner >= 0 && o.file.Decls[owner].Kind == Method {
		d.Container = o.file.Decls[owner].Container
	}
	if d.Container == "" && owner >= 0 {
		switch p := o.file.Decls[owner]; {
		case p.Kind == Type && d.Kind == Variable:
			d.Kind, d.Container = Field, p.Name
		case p.Kind == Type, p.Kind == Impl, p.Kind == Variable, p.Kind == Module && (d.Kind == Method || d.Kind == Field):
			d.Container = p.Name
		}
	}
	if d.Kind == Function || d.Kind == Method {
		d.Kind = Function
		if d.Container != "" {
			d.Kind = Method
		}
	}
}

// measure sets the span and the signature.
func (o *outliner) measure(d *foundDecl) {
	d.outer = d.node
	for o.wrappers[o.nodes[d.outer].parent] && !o.hasTwin(d.outer) {
		d.outer = o.nodes[d.outer].parent
	}
	first := o.firstLine(d.outer)
	d.Span = snapshot.Span{Start: first, End: o.lastLine(d.outer)}
	if ownsFirst, _ := o.ownsLines(d.outer); ownsFirst {
		for o.file.lines[d.Span.Start-1] == commentLine || o.file.lines[d.Span.Start-1] == attributeLine {
			d.Span.Start--
		}
	}
	for first < d.Line && o.file.lines[first] != codeLine {
		first++
	}
	d.Signature = snapshot.Span{Start: first, End: d.Line}
	holder, body := o.bodyOf(d.node)
	// In Ruby an empty method has no body node.
	d.Prototype = body == noNode && (d.Kind == Function || d.Kind == Method) && o.language.Family != FamilyRuby
	if d.Prototype {
		d.Signature.End = o.lastLine(d.node)
	}
	for c := holder + 1; c < body; c = o.nodes[c].after {
		if line := o.lastLine(c); o.file.lines[line] == codeLine {
			d.Signature.End = max(d.Signature.End, line)
		}
	}
}

// hasTwin reports whether a wrapper holds several nodes like n, as `const (a; b)` does.
func (o *outliner) hasTwin(n int32) bool {
	parent := o.nodes[n].parent
	for c := parent + 1; c < o.nodes[parent].after; c = o.nodes[c].after {
		if c != n && o.nodes[c].symbol == o.nodes[n].symbol {
			return true
		}
	}
	return false
}

// bodyOf finds the body of a declaration, or of the function that it assigns.
func (o *outliner) bodyOf(n int32) (holder, body int32) {
	for _, holder := range [...]int32{n, o.child(n, o.query.value), o.child(n, o.query.right)} {
		if holder == noNode {
			continue
		}
		if body := o.child(holder, o.query.body); body != noNode {
			return holder, body
		}
	}
	return n, noNode
}

// attachBases gives each base to the innermost type around it.
func (o *outliner) attachBases(declNodes []int32) {
	types := map[int32]*Decl{}
	for i, n := range declNodes {
		if d := &o.file.Decls[i]; d.Kind == Type || d.Kind == Impl || d.Kind == Module {
			types[n] = d
		}
	}
	for _, base := range o.bases {
		n := base
		for n != noNode && types[n] == nil {
			n = o.nodes[n].parent
		}
		if name := o.nameOf(base).text; n != noNode && name != "" {
			types[n].Bases = append(types[n].Bases, name)
		}
	}
}
