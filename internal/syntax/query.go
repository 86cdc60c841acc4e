package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// query is a compiled query file. The files use the part of tree-sitter's query
// language that concerns named nodes: fields, !fields, (_), [alternatives],
// leading anchors, captures and #any-of?. We match them ourselves because
// tree-sitter's compiler analyses the whole grammar first, which for the larger
// ones costs as much as all the rest of a small review.
type query struct {
	bySymbol map[uint16][]*rule
	// The fields and node types that the engine itself looks at; 0 where the grammar has none.
	body, value, right, declarator, functionDeclarator uint16
	grammar                                            *sitter.Language
}

// rule is a top-level pattern.
type rule struct {
	order      int
	root       *pattern
	conditions []condition
}

// condition requires a capture's text to be one of the values.
type condition struct {
	capture string
	values  []string
}

type pattern struct {
	symbol       uint16 // 0 matches any node
	field        uint16
	anchored     bool // must be the first child, or directly follow the previous pattern's node
	absentFields []uint16
	captures     []string
	children     []*pattern
	alternatives []*pattern
}

type queryParser struct {
	scanner.Scanner
	token   string
	grammar *sitter.Language
	rule    *rule
}

// compileQuery panics on a bad query: the files are embedded, and a test compiles each.
func compileQuery(grammar *sitter.Language, source string) *query {
	q := &query{
		bySymbol:           map[uint16][]*rule{},
		body:               grammar.FieldIdForName("body"),
		value:              grammar.FieldIdForName("value"),
		right:              grammar.FieldIdForName("right"),
		declarator:         grammar.FieldIdForName("declarator"),
		functionDeclarator: grammar.IdForNodeKind("function_declarator", true),
		grammar:            grammar,
	}
	p := &queryParser{grammar: grammar}
	p.Init(strings.NewReader(source))
	p.IsIdentRune = func(r rune, _ int) bool { return unicode.IsLetter(r) || strings.ContainsRune("_@#-?", r) }
	p.advance()
	for order := 0; p.token != ""; order++ {
		p.rule = &rule{order: order}
		p.rule.root = p.pattern()
		roots := p.rule.root.alternatives
		if roots == nil {
			roots = []*pattern{p.rule.root}
		}
		for _, root := range roots {
			q.bySymbol[root.symbol] = append(q.bySymbol[root.symbol], p.rule)
		}
	}
	return q
}

// advance returns the current token and moves to the next, past any comments.
func (p *queryParser) advance() string {
	token := p.token
	for p.Scan() == ';' {
		for p.Peek() != '\n' && p.Peek() != scanner.EOF {
			p.Next()
		}
	}
	p.token = p.TokenText()
	return token
}

func (p *queryParser) accept(token string) bool {
	if p.token != token {
		return false
	}
	p.advance()
	return true
}

func (p *queryParser) require(ok bool) {
	if !ok {
		panic(fmt.Sprintf("bad query at %s, near %q", p.Position, p.token))
	}
}

func (p *queryParser) field() uint16 {
	id := p.grammar.FieldIdForName(p.token)
	p.require(id != 0)
	p.advance()
	return id
}

func (p *queryParser) pattern() *pattern {
	result := &pattern{anchored: p.accept(".")}
	if p.token != "(" && p.token != "[" {
		result.field = p.field()
		p.require(p.accept(":"))
	}
	if p.accept("[") {
		for !p.accept("]") {
			result.alternatives = append(result.alternatives, p.pattern())
		}
	} else {
		p.require(p.accept("("))
		p.nodePattern(result)
	}
	for strings.HasPrefix(p.token, "@") {
		result.captures = append(result.captures, p.advance()[1:])
	}
	return result
}

func (p *queryParser) nodePattern(result *pattern) {
	if !p.accept("_") {
		result.symbol = p.grammar.IdForNodeKind(p.token, true)
		p.require(result.symbol != 0)
		p.advance()
	}
	for !p.accept(")") {
		switch {
		case p.accept("!"):
			result.absentFields = append(result.absentFields, p.field())
		case p.token == "(" && p.Peek() == '#':
			p.advance()
			p.condition()
		default:
			result.children = append(result.children, p.pattern())
		}
	}
}

func (p *queryParser) condition() {
	p.require(p.accept("#any-of?"))
	c := condition{capture: p.advance()[1:]}
	for !p.accept(")") {
		value, err := strconv.Unquote(p.advance())
		p.require(err == nil)
		c.values = append(c.values, value)
	}
	p.rule.conditions = append(p.rule.conditions, c)
}
