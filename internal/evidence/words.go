package evidence

import (
	"iter"
	"strings"

	"mcp-review/internal/syntax"
)

// maxLineBytes is the longest line that is searched; longer ones are minified code or data.
const maxLineBytes = 500

// marks say how a word is used on its line.
type marks uint16

const (
	isCall marks = 1 << iota
	isMember
	isWrite
	isKey // before a colon, as in a struct or object literal
	isDefinition
	isBase    // in the heading of another type
	isProse   // one of several words in a string
	isImport  // on an import line
	isRenamed // imported under another name
	isQuoted  // the whole of a string
)

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

// wordsOf yields each word of a line with its offset.
func wordsOf(line string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(line); i++ {
			if !wordBytes[line[i]] {
				continue
			}
			start := i
			i = wordEnd(line, i)
			if line[start] > '9' && !yield(start, line[start:i]) {
				return
			}
		}
	}
}

func wordEnd(line string, i int) int {
	for i < len(line) && wordBytes[line[i]] {
		i++
	}
	return i
}

func wordStart(line string, end int) int {
	for end > 0 && wordBytes[line[end-1]] {
		end--
	}
	return end
}

func leadingWord(s string) string { return s[:wordEnd(s, 0)] }

func longestWord(s string) (longest string) {
	for _, word := range wordsOf(s) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// isCompound reports whether a term is made of several words, as dryRun and --dry-run are.
func isCompound(term string) bool {
	inner := strings.Trim(term, "_-./")
	return strings.ContainsAny(inner, "_-./:") || len(inner) > 1 && strings.ToLower(inner[1:]) != inner[1:] && !isUpper(inner)
}

func indentOf(line string) int {
	i := 0
	for i < len(line) && (line[i] == ' ' || line[i] == '\t') {
		i++
	}
	return i
}

func isBlank(line string) bool { return indentOf(line) == len(line) }

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func isComment(line, family string) bool {
	code := line[indentOf(line):]
	if code == "" || wordBytes[code[0]] {
		return false
	}
	if code[0] == '#' {
		return family != syntax.FamilyC && family != syntax.FamilyJavaScript && !strings.HasPrefix(code, "#[")
	}
	return code == "*" || hasAnyPrefix(code, "//", "/*", "* ", "*/", "-- ", "<!--")
}

func isImportLine(line string) bool {
	code := line[indentOf(line):]
	switch leadingWord(code) {
	case "import", "from", "use", "require", "require_relative", "package":
		return strings.HasPrefix(code[wordEnd(code, 0):], " ")
	case "using":
		return !strings.ContainsAny(code, "(=")
	}
	return hasAnyPrefix(code, "#include", "} from ", "pub use ")
}

// isInBraces reports whether what follows is an item of a list in braces, as a shorthand field is.
func isInBraces(before string) bool {
	before = strings.TrimRight(before, " ")
	open := strings.LastIndexAny(before, "{}([")
	return open >= 0 && before[open] == '{' && (open == len(before)-1 || strings.HasSuffix(before, ","))
}

// isGoImport recognises a line of an import block: a string, perhaps with a name before it.
func isGoImport(line string) bool {
	name, spec, _ := strings.Cut(strings.TrimPrefix(line, "\t"), `"`)
	return strings.HasSuffix(spec, `"`) && strings.Count(spec, `"`) == 1 && name != "return " && strings.TrimSpace(name) == leadingWord(name)
}

func isWholeString(line string, start, end int) bool {
	return start > 0 && end < len(line) && line[start-1] == line[end] && (line[end] == '"' || line[end] == '\'')
}

// aliasAfter returns the name that an import gives to the word that ends at an
// offset. The import may be one line of a list.
func aliasAfter(line string, end int) string {
	rest, found := strings.CutPrefix(line[end:], " as ")
	alias := leadingWord(rest)
	if found && (isImportLine(line) || strings.Trim(line[:wordStart(line, end)]+rest[len(alias):], " \t,") == "") {
		return alias
	}
	if rest, found = strings.CutPrefix(line, "import "); found && strings.HasPrefix(rest[wordEnd(rest, 0):], " from ") &&
		end > len(line)-len(rest)+wordEnd(rest, 0) && !strings.Contains(line[end:], "/") {
		return leadingWord(rest) // the word ends the path of a default import
	}
	if rest, found = strings.CutPrefix(line[end:], ": "); found && strings.Contains(rest, "} = require(") {
		return leadingWord(rest)
	}
	return ""
}

// usage reads the marks of the word at line[start:end], and the word that qualifies it.
func usage(line string, start, end int) (m marks, qualifier string) {
	before := line[:start]
	if lead := strings.TrimRight(before, ".:>-@#?"); hasAnyPrefix(before[len(lead):], ".", "::", "->", "?.", "@", "#") {
		m |= isMember
		qualifier = lead[wordStart(lead, len(lead)):]
	}
	if strings.Count(before, `"`)%2 == 1 && !strings.Contains(before[strings.LastIndexByte(before, '"'):], "{") &&
		(!strings.HasSuffix(before, `"`) || !strings.HasPrefix(line[end:], `"`)) {
		m |= isProse
	}
	after := strings.TrimLeft(line[end:], " ")
	switch {
	case hasAnyPrefix(line[end:], "(", "!(", "?("):
		m |= isCall
	case hasAnyPrefix(after, "==", "=>", "=~"):
	case hasAnyPrefix(after, "=", ":=", "+=", "-=", "|=", "&=", "||=", "++", "--"):
		m |= isWrite
	case hasAnyPrefix(line[end:], ": "), hasAnyPrefix(after, ",", "}") && isInBraces(before):
		m |= isKey
	}
	return m, qualifier
}

// splitLiterals blanks a line's string literals and trailing comment, and
// returns those literals that could be a key, flag or path.
func splitLiterals(line string) (code string, literals []string) {
	blanked := []byte(line)
	for i := 0; i < len(line); i++ {
		if hasAnyPrefix(line[i:], " // ", " # ") {
			return string(blanked[:i]), literals
		}
		if line[i] != '"' && line[i] != '\'' {
			continue
		}
		literal, _, closed := strings.Cut(line[i+1:], line[i:i+1])
		if !closed || strings.Contains(literal, "{") { // an interpolation holds code
			continue
		}
		if len(longestWord(literal)) >= 3 && len(literal) <= 60 && !strings.ContainsAny(literal, " \\%`") {
			literals = append(literals, literal)
		}
		copy(blanked[i+1:], strings.Repeat(" ", len(literal)))
		i += len(literal) + 1
	}
	return string(blanked), literals
}

// isKeyword knows the words that mean nothing by themselves in any language.
func isKeyword(word string) bool {
	switch word {
	case "abstract", "and", "any", "assert", "async", "await", "bool", "boolean", "break", "byte", "case", "catch", "char",
		"class", "const", "continue", "def", "default", "defer", "define", "do", "double", "elif", "else", "elsif", "end", "endif", "enum",
		"err", "error", "except", "export", "extends", "false", "False", "final", "finally", "float", "fn", "for", "foreach", "from", "func",
		"function", "go", "goto", "if", "ifdef", "impl", "implements", "import", "in", "instanceof", "int", "interface", "len", "let", "long", "match", "mut",
		"new", "nil", "None", "not", "null", "NULL", "or", "Override", "private", "protected", "pub", "public", "raise", "range", "return",
		"self", "Self", "sizeof", "Some", "static", "str", "string", "String", "struct", "super", "switch", "synchronized", "the", "then", "this",
		"throw", "throws", "true", "True", "try", "type", "typeof", "undefined", "unless", "unsigned", "using", "var", "void", "when", "while",
		"with", "yield":
		return true
	}
	return false
}
