package evidence

import (
	"cmp"
	"strings"

	"mcp-review/internal/snapshot"
	"mcp-review/internal/syntax"
)

// outline is a file's masked lines and its declarations.
type outline struct {
	lines   []string
	family  string
	decls   []syntax.Decl
	owner   []int32          // by line number: 1 + the index of the innermost declaration
	named   map[int][]int    // by line number: the declarations named there
	tallies map[string]tally // by name; built on first use, while one goroutine reads the clues
}

// tally sums up the declarations of one name.
type tally struct {
	count    int
	exported bool
}

func (o *outline) tally(name string) tally {
	if o.tallies == nil {
		o.tallies = map[string]tally{}
		for _, d := range o.decls {
			t := o.tallies[d.Name]
			o.tallies[d.Name] = tally{t.count + 1, t.exported || d.Exported}
		}
	}
	return o.tallies[name]
}

// outlineOf outlines a text by its grammar when cache is not nil and there is
// one, and by its indentation otherwise.
func outlineOf(text *snapshot.Text, cache *syntax.Cache) *outline {
	o := &outline{lines: text.Lines, family: familyOf(text.Path), owner: make([]int32, len(text.Lines)+2)}
	if cache != nil {
		o.decls = cache.Parse(text).Decls
	}
	if len(o.decls) == 0 && o.family != inert && o.family != settings {
		o.decls = sketch(text.Lines, o.family)
	}
	o.named = make(map[int][]int, len(o.decls))
	for i, d := range o.decls {
		o.named[d.Line] = append(o.named[d.Line], i)
		if o.isAssignment(&d) {
			continue
		}
		for line := max(d.Span.Start, 1); line <= min(d.Span.End, len(o.lines)); line++ {
			o.owner[line] = int32(i + 1)
		}
	}
	return o
}

// isAssignment reports whether a field is declared only by a function that sets it.
func (o *outline) isAssignment(d *syntax.Decl) bool {
	return d.Kind == syntax.Field && d.Parent >= 0 && o.decls[d.Parent].Kind.IsCode()
}

func (o *outline) whole() snapshot.Span { return snapshot.Span{Start: 1, End: len(o.lines)} }

// at returns the innermost declaration that holds a line, or nil.
func (o *outline) at(line int) *syntax.Decl {
	if line < 1 || line > len(o.lines) || o.owner[line] == 0 {
		return nil
	}
	return &o.decls[o.owner[line]-1]
}

func (o *outline) parent(d *syntax.Decl) *syntax.Decl {
	if d.Parent < 0 {
		return nil
	}
	return &o.decls[d.Parent]
}

// function returns the innermost function that holds a line, or nil.
func (o *outline) function(line int) *syntax.Decl {
	d := o.at(line)
	for d != nil && !d.Kind.IsCode() {
		d = o.parent(d)
	}
	return d
}

// declaredIn returns the declarations whose names stand in a span.
func (o *outline) declaredIn(span snapshot.Span) (decls []*syntax.Decl) {
	for line := span.Start; line <= span.End; line++ {
		for _, i := range o.named[line] {
			decls = append(decls, &o.decls[i])
		}
	}
	return decls
}

// around returns the declarations that a hunk touches, inner ones first.
func (o *outline) around(hunk snapshot.Span) (decls []*syntax.Decl) {
	seen := map[*syntax.Decl]bool{}
	for line := hunk.Start; line <= max(hunk.Start, hunk.End); line++ {
		for d := o.at(line); d != nil && !seen[d]; d = o.parent(d) {
			// Lines that were deleted just above a declaration were not part of it.
			if seen[d] = true; hunk.Len() > 0 || d.Line < line {
				decls = append(decls, d)
			}
		}
	}
	return decls
}

// sketch finds declarations by their headings and ends them where the indentation returns.
func sketch(lines []string, family string) []syntax.Decl {
	var decls []syntax.Decl
	var open []int
	lastCode, preamble := 0, 0
	closeTo := func(indent, closer int) {
		for len(open) > 0 {
			d := &decls[open[len(open)-1]]
			depth := indentOf(lines[d.Line-1])
			if depth < indent {
				return
			}
			if d.Span.End = lastCode; depth == indent {
				d.Span.End = max(lastCode, closer)
			}
			open = open[:len(open)-1]
		}
	}
	for i, line := range lines {
		number, indent := i+1, indentOf(line)
		code := line[indent:]
		switch {
		case code == "":
			preamble = 0
			continue
		case isComment(line, family) || hasAnyPrefix(code, "@", "#[") && family != syntax.FamilyRuby:
			preamble = cmp.Or(preamble, number)
			continue
		case continuesHeading(code) || len(line) > maxLineBytes:
		case code[0] == '}' || code[0] == ']' || leadingWord(code) == "end":
			closeTo(indent, number)
		default:
			closeTo(indent, 0)
			if d, ok := sketchDecl(decls, open, headingOf(line, family), number); ok {
				if preamble > 0 {
					d.Span.Start = preamble
				}
				open, decls = append(open, len(decls)), append(decls, d)
			}
		}
		lastCode, preamble = number, 0
	}
	closeTo(0, 0)
	return decls
}

func sketchDecl(decls []syntax.Decl, open []int, h heading, line int) (syntax.Decl, bool) {
	span := snapshot.Span{Start: line, End: line}
	d := syntax.Decl{Name: h.name, Kind: h.kind, Span: span, Line: line, Signature: span, Exported: true, Parent: -1}
	if len(open) > 0 {
		d.Parent = open[len(open)-1]
		parent := decls[d.Parent]
		if parent.Kind.IsCode() && !d.Kind.IsCode() {
			return d, false
		}
		if parent.Kind == syntax.Type {
			d.Container = parent.Name
		}
	}
	return d, h.name != ""
}

// continuesHeading recognises the lines that stand as far left as a
// declaration's heading without ending it.
func continuesHeading(code string) bool {
	word := leadingWord(code)
	switch word {
	case "where", "rescue", "ensure":
		return true
	case "":
		return hasAnyPrefix(code, "{", ")", "#if", "#el", "#endif") || code[0] == '}' && strings.HasSuffix(code, "{")
	}
	return code[len(word):] == ":" // a label
}
