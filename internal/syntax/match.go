package syntax

import "slices"

type capture struct {
	name string
	node int32
}

// match is one way in which a rule fits the tree. It is valid only during the visit.
type match struct {
	rule     *rule
	captures []capture
}

// node returns the node with the given capture name, or noNode.
func (m *match) node(name string) int32 {
	for _, c := range m.captures {
		if c.name == name {
			return c.node
		}
	}
	return noNode
}

type matcher struct {
	*tree
	match
}

// run visits every match, in the document order of the rules' root nodes.
func (q *query) run(t *tree, visit func(*match)) {
	m := &matcher{tree: t}
	found := func() {
		for _, c := range m.rule.conditions {
			if !slices.Contains(c.values, t.text(m.node(c.capture))) {
				return
			}
		}
		visit(&m.match)
	}
	for n := range t.nodes {
		for _, r := range q.bySymbol[t.nodes[n].symbol] {
			m.rule = r
			m.try(r.root, int32(n), found)
		}
	}
}

// try calls then once for each way in which the pattern fits the node.
func (m *matcher) try(p *pattern, n int32, then func()) {
	if p.symbol != 0 && p.symbol != m.nodes[n].symbol || p.field != 0 && p.field != m.nodes[n].field {
		return
	}
	for _, field := range p.absentFields {
		if m.child(n, field) != noNode {
			return
		}
	}
	depth := len(m.captures)
	for _, name := range p.captures {
		m.captures = append(m.captures, capture{name, n})
	}
	for _, alternative := range p.alternatives {
		m.try(alternative, n, then)
	}
	if p.alternatives == nil {
		m.tryChildren(p.children, n+1, m.nodes[n].after, then)
	}
	m.captures = m.captures[:depth]
}

// tryChildren fits the patterns, in order, to the siblings from first up to end.
func (m *matcher) tryChildren(patterns []*pattern, first, end int32, then func()) {
	if len(patterns) == 0 {
		then()
		return
	}
	sibling := first
	rest := func() { m.tryChildren(patterns[1:], m.nodes[sibling].after, end, then) }
	for ; sibling < end; sibling = m.nodes[sibling].after {
		m.try(patterns[0], sibling, rest)
		if patterns[0].anchored {
			return
		}
	}
}
