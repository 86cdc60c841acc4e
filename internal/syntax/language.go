package syntax

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	csharp "github.com/tree-sitter/tree-sitter-c-sharp/bindings/go"
	clang "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cpp "github.com/tree-sitter/tree-sitter-cpp/bindings/go"
	golang "github.com/tree-sitter/tree-sitter-go/bindings/go"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Files of one family can refer to each other.
const (
	FamilyGo         = "go"
	FamilyPython     = "python"
	FamilyJavaScript = "javascript"
	FamilyJava       = "java"
	FamilyRust       = "rust"
	FamilyC          = "c"
	FamilyCSharp     = "csharp"
	FamilyRuby       = "ruby"
	FamilyPHP        = "php"
)

// Language is a grammar and the way to read its trees.
type Language struct {
	Name, Family string

	extensions string
	grammar    func() unsafe.Pointer
	queries    string // files in queries/, the one whose rules win first
	exported   func(visibility) bool

	compile  sync.Once
	compiled *query
}

var languages = []*Language{
	{Name: "go", Family: FamilyGo, extensions: ".go", grammar: golang.Language, queries: "go", exported: exportedInGo},
	{Name: "python", Family: FamilyPython, extensions: ".py .pyi", grammar: python.Language, queries: "python", exported: exportedInPython},
	{Name: "javascript", Family: FamilyJavaScript, extensions: ".js .jsx .mjs .cjs", grammar: javascript.Language, queries: "javascript jsx ecmascript", exported: exportedInJavaScript},
	{Name: "typescript", Family: FamilyJavaScript, extensions: ".ts .mts .cts .vue .svelte", grammar: typescript.LanguageTypescript, queries: "typescript ecmascript", exported: exportedInJavaScript},
	{Name: "tsx", Family: FamilyJavaScript, extensions: ".tsx", grammar: typescript.LanguageTSX, queries: "typescript jsx ecmascript", exported: exportedInJavaScript},
	{Name: "java", Family: FamilyJava, extensions: ".java", grammar: java.Language, queries: "java", exported: exportedUnlessPrivate},
	{Name: "rust", Family: FamilyRust, extensions: ".rs", grammar: rust.Language, queries: "rust", exported: exportedInRust},
	{Name: "c", Family: FamilyC, extensions: ".c .h", grammar: clang.Language, queries: "c", exported: exportedInC},
	{Name: "cpp", Family: FamilyC, extensions: ".cc .cpp .cxx .c++ .hh .hpp .hxx .inl .ipp", grammar: cpp.Language, queries: "cpp c", exported: exportedInC},
	{Name: "csharp", Family: FamilyCSharp, extensions: ".cs", grammar: csharp.Language, queries: "csharp", exported: exportedInCSharp},
	{Name: "ruby", Family: FamilyRuby, extensions: ".rb .rake .gemspec .ru", grammar: ruby.Language, queries: "ruby", exported: exportedUnlessPrivate},
	{Name: "php", Family: FamilyPHP, extensions: ".php", grammar: php.LanguagePHP, queries: "php", exported: exportedUnlessPrivate},
}

//go:embed queries/*.scm
var queryFiles embed.FS

var byExtension = sync.OnceValue(func() map[string]*Language {
	index := map[string]*Language{}
	for _, language := range languages {
		for extension := range strings.FieldsSeq(language.extensions) {
			index[extension] = language
		}
	}
	return index
})

// LanguageOf returns the language of a path, or nil when there is no grammar for it.
func LanguageOf(file string) *Language { return byExtension()[strings.ToLower(path.Ext(file))] }

// FamilyOf returns the family of a path's language, or "".
func FamilyOf(file string) string {
	if language := LanguageOf(file); language != nil {
		return language.Family
	}
	return ""
}

func (l *Language) query() *query {
	l.compile.Do(func() { l.compiled = compileQuery(sitter.NewLanguage(l.grammar()), l.querySource()) })
	return l.compiled
}

func (l *Language) querySource() string {
	var source []byte
	for name := range strings.FieldsSeq(l.queries) {
		content, err := queryFiles.ReadFile("queries/" + name + ".scm")
		if err != nil {
			panic(err)
		}
		source = append(source, content...)
	}
	return string(source)
}

// adapt handles the extensions that do not tell the whole story: a C++ header
// named .h, and components whose code is in <script> elements.
func (l *Language) adapt(file, source string) (*Language, string) {
	switch strings.ToLower(path.Ext(file)) {
	case ".h":
		if slices.ContainsFunc([]string{"\nclass ", "\nnamespace ", "\ntemplate", "std::", "public:"}, func(sign string) bool {
			return strings.Contains("\n"+source, sign)
		}) {
			return byExtension()[".cpp"], source
		}
	case ".vue", ".svelte":
		return l, scriptsOf(source)
	}
	return l, source
}

// scriptsOf keeps the content of <script> elements on its own lines, and blanks the rest.
func scriptsOf(component string) string {
	var code strings.Builder
	for component != "" {
		markup, rest, _ := strings.Cut(component, "<script")
		attributes, rest, _ := strings.Cut(rest, ">")
		script, rest, _ := strings.Cut(rest, "</script>")
		code.WriteString(strings.Repeat("\n", strings.Count(markup, "\n")+strings.Count(attributes, "\n")))
		code.WriteString(script)
		component = rest
	}
	return code.String()
}
