package evidence

import (
	"strings"

	"mcp-review/internal/syntax"
)

// heading is what a line declares, judged from that line alone. It lets the
// search tell definitions from uses without parsing every file that matches.
type heading struct {
	name string // "" when the line declares nothing
	at   int
	kind syntax.Kind
}

func headingOf(line, family string) heading {
	at := indentOf(line)
	visible := at == 0
	if strings.HasPrefix(line[at:], "#define ") {
		return namedAfter(line, at+len("#define"), syntax.Macro)
	}
	for {
		word := leadingWord(line[at:])
		end := at + len(word)
		if word == "" || !hasAnyPrefix(line[end:], " ", "(crate) ", "! ", "* ", "<") {
			break
		}
		switch word {
		case "func", "def", "defp", "fn", "function", "fun", "sub", "macro_rules":
			return namedAfter(line, end, syntax.Function)
		case "impl":
			return heading{name: word, at: at, kind: syntax.Impl}
		case "class", "interface", "trait", "type", "module", "record", "object", "protocol":
			return namedAfter(line, end, syntax.Type)
		case "struct", "enum", "union":
			if family != syntax.FamilyC || !strings.ContainsAny(line, "(;=,") {
				return namedAfter(line, end, syntax.Type)
			}
		case "const", "let", "var", "val":
			if family != syntax.FamilyC && family != syntax.FamilyCSharp && !strings.HasPrefix(line[end:], " fn ") {
				return variableAfter(line, end, visible)
			}
		case "export", "pub", "public", "private", "protected", "internal", "static":
			visible = true
		case "abstract", "async", "default", "final", "override", "sealed", "partial", "unsafe", "typedef", "local", "data", "open", "get", "set":
		default:
			return typedHeading(line, at, visible, family)
		}
		at = end + strings.IndexByte(line[end:], ' ') + 1
		if at == end {
			return heading{}
		}
	}
	return typedHeading(line, at, visible, family)
}

// namedAfter reads the name that follows a keyword, past a Go receiver and any qualifiers.
func namedAfter(line string, at int, kind syntax.Kind) heading {
	if strings.HasPrefix(line[at:], " (") {
		at += strings.IndexByte(line[at:], ')') + 1
	}
	for {
		at = len(line) - len(strings.TrimLeft(line[at:], " *!&.:"))
		end := wordEnd(line, at)
		if end == at || !hasAnyPrefix(line[end:], ".", "::") {
			return heading{name: line[at:end], at: at, kind: kind}
		}
		at = end
	}
}

func variableAfter(line string, at int, visible bool) heading {
	h := namedAfter(line, at, syntax.Variable)
	switch {
	case strings.HasSuffix(line, "=> {") || strings.Contains(line, "= function"):
		h.kind = syntax.Function
	case !visible && !isUpper(h.name):
		return heading{}
	}
	return h
}

// typedHeading recognises declarations that have no keyword: `int size(`,
// `size() {`, `private int size;` and `SIZE = 1`.
func typedHeading(line string, at int, visible bool, family string) heading {
	stop := strings.IndexAny(line[at:], "(=;")
	if stop < 0 {
		return heading{}
	}
	lead := strings.TrimRight(line[:at+stop], " ")
	if len(lead) <= at {
		return heading{}
	}
	start := max(wordStart(lead, len(lead)), at)
	h, prefix := heading{name: lead[start:], at: start, kind: syntax.Function}, lead[at:start]
	if h.name == "" || isKeyword(h.name) || strings.ContainsAny(prefix, `"'{}|!+/-@`) || strings.HasSuffix(prefix, ".") || startsStatement(prefix) {
		return heading{}
	}
	if line[at+stop] != '(' {
		if h.kind = syntax.Variable; visible || prefix == "" && isUpper(h.name) {
			return h
		}
		return heading{}
	}
	switch family {
	case syntax.FamilyC, syntax.FamilyJava, syntax.FamilyCSharp:
		typed := wordEnd(prefix, 0) > 0 && strings.Contains(prefix, " ") && !strings.HasSuffix(prefix, ", ") && !strings.Contains(prefix, ": ")
		if typed || visible && !strings.HasSuffix(line, ";") {
			return h
		}
	case syntax.FamilyGo, syntax.FamilyPython, syntax.FamilyRuby, syntax.FamilyRust, syntax.FamilyPHP:
	default:
		if len(prefix) <= 1 && strings.HasSuffix(line, "{") && strings.Count(line, "(") == strings.Count(line, ")") ||
			at > indentOf(line) && prefix == "" {
			return h
		}
	}
	return heading{}
}

func startsStatement(code string) bool {
	switch leadingWord(code) {
	case "return", "new", "else", "throw", "await", "yield", "case", "assert", "if", "for", "while", "goto", "import", "package", "using", "use", "delete":
		return true
	}
	return false
}

// isUpper reports whether a name is spelt as a constant is.
func isUpper(name string) bool { return len(name) > 1 && strings.ToUpper(name) == name }
