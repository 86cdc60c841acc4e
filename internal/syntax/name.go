package syntax

import (
	"strings"
	"unicode/utf8"
)

const (
	quotes = "\"'`"
	// maxNameContext bounds how far back from its end an expression is read for
	// a name, which keeps a long call chain linear.
	maxNameContext = 400
)

type name struct {
	text, qualifier string
	offset          int32
}

// nameOf reads the name that an expression or a type ends in: `C` with the
// qualifier `b` from `a.b.C<T>`, `*b.C` or `a::b::C`. A string's name is its text.
// The results are copies, so that an outline does not keep its source alive.
func (t *tree) nameOf(n int32) name {
	text, start := t.text(n), t.nodes[n].start
	if text == "" {
		return name{}
	}
	isString := strings.Contains(quotes, text[:1]) && text[0] == text[len(text)-1]
	if isString || t.isLeaf(n) {
		return name{text: strings.Clone(strings.TrimPrefix(strings.Trim(text, quotes), ":")), offset: start}
	}
	if cut := len(text) - maxNameContext; cut > 0 {
		text, start = text[cut:], start+int32(cut)
	}
	rest, last := cutLastName(text)
	if i := strings.LastIndex(text, "::operator"); i >= 0 && last == "" {
		rest, last = text[:i+2], text[i+2:]
	}
	result := name{text: strings.Clone(last), offset: start + int32(len(rest))}
	if scope := strings.TrimRight(rest, " \t\n"); strings.HasSuffix(scope, "->") {
		_, result.qualifier = cutLastName(strings.TrimSuffix(scope[:len(scope)-2], "?"))
	} else if owner := strings.TrimRight(scope, ".:\\?"); owner != scope {
		_, result.qualifier = cutLastName(strings.TrimSuffix(strings.TrimRight(owner, " \t\n"), ".prototype"))
	}
	result.qualifier = strings.Clone(result.qualifier)
	return result
}

// cutLastName splits off the identifier at the end of text, ignoring type arguments after it.
func cutLastName(text string) (rest, last string) {
	for depth := 0; text != "" && (depth > 0 || strings.ContainsAny(text[len(text)-1:], ">]")); text = text[:len(text)-1] {
		switch text[len(text)-1] {
		case '>', ']':
			depth++
		case '<', '[':
			depth--
		}
	}
	text = strings.TrimSuffix(text, "::")
	i := len(text)
	for i > 0 && (IsWordByte(text[i-1]) || strings.IndexByte("$#~", text[i-1]) >= 0) {
		i--
	}
	return text[:i], text[i:]
}

// IsWordByte reports whether the byte can be part of an identifier in every language.
func IsWordByte(b byte) bool {
	return b == '_' || b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b >= utf8.RuneSelf
}

var spaceOutGroups = strings.NewReplacer("{", " { ", "}", " } ", ",", " , ", ";", " ")

// expandGroups turns Rust's `a::{b, c::{d as e}}` or PHP's `use A\{B, C};` into full paths.
func expandGroups(text string) []string {
	var paths []string
	prefixes, current := []string{""}, ""
	for line := range strings.Lines(text + ",") {
		code, _, _ := strings.Cut(line, "//")
		words := strings.Fields(spaceOutGroups.Replace(code))
		for i := 0; i < len(words); i++ {
			prefix := prefixes[len(prefixes)-1]
			switch word := words[i]; word {
			case "use", "function", "const":
			case "as":
				i++
			case "{":
				if len(prefix)+len(current) > maxNameContext {
					return paths // no real path is this long, and each member would repeat it
				}
				prefixes, current = append(prefixes, prefix+current), ""
			case ",", "}":
				if current != "" {
					paths = append(paths, strings.Clone(strings.TrimSuffix(prefix+current, "::self")))
				}
				if current = ""; word == "}" && len(prefixes) > 1 {
					prefixes = prefixes[:len(prefixes)-1]
				}
			default:
				if len(current) < maxNameContext {
					current += word
				}
			}
		}
	}
	return paths
}
