package symbols

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
)

// Limits on what can be searched for. Matching time is linear in the tree times the pattern's steps.
const (
	MaxPatternBytes = 500
	MaxPatternSteps = 1000
)

// longLine is the length from which a regular expression is stopped in mid-line when time runs out.
const longLine = 16 << 10

// Pattern is something to look for within a line.
type Pattern struct {
	literal string
	whole   bool
	regex   *regexp.Regexp
	clues   [][]byte // a line that the regex fits holds one of these; nil if unknown
	fold    bool     // the clues are in lower case, and so must the line be
	// looksAhead is true when the regex has $ or \b, so that it may fit the start of a line and not the whole.
	looksAhead bool
}

// Literal is a pattern that matches the text exactly.
func Literal(text string) (*Pattern, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, errors.New("there is nothing to search for")
	case len(text) > MaxPatternBytes:
		return nil, fmt.Errorf("the search text has %d bytes and the limit is %d: search for a shorter part", len(text), MaxPatternBytes)
	case strings.Contains(text, "\n"):
		return nil, errors.New("a search works line by line: search for one line")
	}
	return &Pattern{literal: text}, nil
}

// Regex is a pattern in RE2 syntax.
func Regex(expression string) (*Pattern, error) {
	if _, err := Literal(expression); err != nil {
		return nil, err
	}
	parsed, err := resyntax.Parse(expression, resyntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("%w: use RE2 syntax (no look-around or back-references), or a literal search", err)
	}
	parsed = parsed.Simplify()
	program, err := resyntax.Compile(parsed)
	if err != nil || len(program.Inst) > MaxPatternSteps {
		return nil, fmt.Errorf("the regular expression has over %d steps: use smaller repeat counts", MaxPatternSteps)
	}
	p := &Pattern{looksAhead: slices.ContainsFunc(program.Inst, func(step resyntax.Inst) bool {
		return step.Op == resyntax.InstEmptyWidth && resyntax.EmptyOp(step.Arg)&^(resyntax.EmptyBeginLine|resyntax.EmptyBeginText) != 0
	})}
	if p.regex, err = regexp.Compile(expression); err != nil {
		return nil, err
	}
	literals := requiredLiterals(parsed)
	if slices.ContainsFunc(literals, func(l *resyntax.Regexp) bool { return slices.Contains(l.Rune, '\n') }) {
		return Literal("\n")
	}
	p.fold = slices.ContainsFunc(literals, func(l *resyntax.Regexp) bool { return l.Flags&resyntax.FoldCase != 0 })
	for _, literal := range literals {
		p.clues = append(p.clues, p.folded([]byte(string(literal.Rune))))
	}
	return p, nil
}

// requiredLiterals returns literals of which every match holds at least one, or nil.
func requiredLiterals(re *resyntax.Regexp) []*resyntax.Regexp {
	shortest := func(literals []*resyntax.Regexp) int {
		if literals == nil {
			return 0
		}
		return len(slices.MinFunc(literals, func(a, b *resyntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
	}
	var result []*resyntax.Regexp
	switch re.Op {
	case resyntax.OpLiteral:
		return []*resyntax.Regexp{re}
	case resyntax.OpCapture, resyntax.OpPlus, resyntax.OpConcat:
		for _, part := range re.Sub {
			if literals := requiredLiterals(part); shortest(literals) > shortest(result) {
				result = literals
			}
		}
	case resyntax.OpAlternate:
		for _, option := range re.Sub {
			literals := requiredLiterals(option)
			if literals == nil {
				return nil
			}
			result = append(result, literals...)
		}
	}
	return result
}

func (p *Pattern) folded(text []byte) []byte {
	if p.fold {
		return bytes.ToLower(text)
	}
	return text
}

func (p *Pattern) hasClue(text []byte) bool {
	text = p.folded(text)
	return p.clues == nil || slices.ContainsFunc(p.clues, func(clue []byte) bool { return bytes.Contains(text, clue) })
}

// inFile reports whether any line of a raw file fits.
func (p *Pattern) inFile(ctx context.Context, content []byte) bool {
	if p.regex == nil {
		return p.index(ctx, content) != nil
	}
	if p.hasClue(content) {
		for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF"))) {
			if p.index(ctx, bytes.TrimRight(line, "\r\n")) != nil {
				return true
			}
		}
	}
	return false
}

// index returns the start and end of the first match in a line, or nil.
func (p *Pattern) index(ctx context.Context, line []byte) []int {
	var start int
	switch {
	case p.regex == nil && p.whole:
		start = indexWord(line, p.literal, 0)
	case p.regex == nil:
		start = bytes.Index(line, []byte(p.literal))
	case ctx.Err() != nil || !p.hasClue(line):
		return nil
	case len(line) < longLine:
		return p.regex.FindIndex(line)
	default:
		return p.regex.FindReaderIndex(&stoppableReader{bytes.NewReader(line), ctx.Err})
	}
	if start < 0 {
		return nil
	}
	return []int{start, start + len(p.literal)}
}

// indexOutsideSecrets is index for a masked line. A file is only looked at if
// its raw bytes fit, so a match that touched the mask would show up just when
// another branch of the expression had guessed the secret.
func (p *Pattern) indexOutsideSecrets(ctx context.Context, masked, raw string) []int {
	match := p.index(ctx, []byte(masked))
	if match == nil || masked == raw || p.regex == nil {
		return match
	}
	before, after := 0, len(masked)
	for before < min(len(masked), len(raw)) && masked[before] == raw[before] {
		before++
	}
	for end := len(raw); after > before && end > 0 && masked[after-1] == raw[end-1]; end-- {
		after--
	}
	if match[1] <= before || match[0] >= after {
		return match
	}
	if p.looksAhead {
		return nil
	}
	return p.index(ctx, []byte(masked[:before]))
}

type stoppableReader struct {
	reader  io.RuneReader
	stopped func() error
}

func (r *stoppableReader) ReadRune() (rune, int, error) {
	if err := r.stopped(); err != nil {
		return 0, 0, err
	}
	return r.reader.ReadRune()
}
