package mutation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/wgsl"
)

// The kinds of mutant.
const (
	deletion = "delete"
	negation = "negate"
	operator = "operator"
	constant = "constant"
)

// mutant is a change to one line of a file. The zero mutant changes nothing.
type mutant struct {
	File         string // under wgsl/, without the extension
	Line, Column int
	Kind         string
	Old, New     string // the whole line
	// Function holds the line, and is empty at the top level. There the line is the Nth, from 0,
	// of Twins that have the same text.
	Function   string
	Nth, Twins int
}

func (m mutant) name() string { return fmt.Sprintf("%s:%d:%d:%s", m.File, m.Line, m.Column, m.Kind) }

func (m mutant) String() string {
	return fmt.Sprintf("%s  %q -> %q", m.name(), strings.TrimSpace(code(m.Old)), strings.TrimSpace(code(m.New)))
}

// code returns a line without its comment.
func code(line string) string {
	before, _, _ := strings.Cut(line, "//")
	return before
}

var swaps = map[string]string{
	"+": "-", "-": "+", "+=": "-=", "-=": "+=", "fe_add": "fe_sub", "fe_sub": "fe_add",
	"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==",
	"&": "|", "|": "&", "|=": "&=", "^": "|", "^=": "|=", "&&": "||", "||": "&&",
	"<<": ">>", ">>": "<<", "<<=": ">>=",
}

// rules say how mutants are made. Each replaces what its pattern's one group matches, unless it
// returns that unchanged.
var rules = []struct {
	kind    string
	pattern *regexp.Regexp
	replace func(old string) string
}{
	{deletion, regexp.MustCompile(`^ +(?:(?:case \w+|default): \{ )?([^ ][^;{]*;)[ }]*$`), deleteStatement},
	{negation, regexp.MustCompile(`\b(?:if|while) (.*) \{`), func(old string) string { return "!(" + old + ")" }},
	{operator, regexp.MustCompile(` ([-+<>=!&|^]+) `), swap},
	{operator, regexp.MustCompile(`\b(fe_add|fe_sub)\(`), swap},
	{constant, regexp.MustCompile(`\b(\d\d?)[ui]\b`), increment},
}

// neverDeleted matches a declaration, and the end of a statement that began on an earlier line.
var neverDeleted = regexp.MustCompile(`^(let|var|const) |^[+^] `)

func deleteStatement(old string) string {
	if neverDeleted.MatchString(old) {
		return old
	}
	return "{}"
}

func swap(old string) string { return cmp.Or(swaps[old], old) }

func increment(old string) string {
	n, _ := strconv.Atoi(old)
	return strconv.Itoa(n + 1)
}

// spared matches the lines that no driver sees as code.
var spared = regexp.MustCompile(`// unroll$|^ *const_assert `)

// lastReturn begins a statement without which no function compiles.
const lastReturn = "    return "

// linesOf returns a mutant for each line of a file, complete but for the change.
func linesOf(t *testing.T, file string) (all []mutant) {
	text, err := wgsl.Source(file + ".wgsl")
	require.NoError(t, err)
	lines := strings.Split(text, "\n")
	for i, function := range enclosing(lines) {
		m := mutant{File: file, Line: i + 1, Old: lines[i], Function: function}
		twins := m.find(lines)
		m.Nth, m.Twins = slices.Index(twins, i), len(twins)
		all = append(all, m)
	}
	return all
}

// mutantsOf returns all mutants of a file.
func mutantsOf(t *testing.T, file string) (all []mutant) {
	for _, m := range linesOf(t, file) {
		line := m.Old
		for _, rule := range rules {
			if spared.MatchString(line) || rule.kind == deletion && strings.HasPrefix(line, lastReturn) {
				continue
			}
			for _, match := range rule.pattern.FindAllStringSubmatchIndex(code(line), -1) {
				from, to := match[2], match[3]
				m.Kind, m.Column, m.New = rule.kind, from+1, line[:from]+rule.replace(line[from:to])+line[to:]
				if m.New != line {
					all = append(all, m)
				}
			}
		}
	}
	return all
}

// allMutants returns the mutants of every file, deletions first. Within those two parts the order
// is that of a hash, so any beginning is an even sample, and an edit elsewhere does not change it.
func allMutants(t *testing.T) (all []mutant) {
	for _, file := range slices.Sorted(maps.Keys(probesOfFile)) {
		all = append(all, mutantsOf(t, file)...)
	}
	slices.SortStableFunc(all, byHash)
	deletions := slices.DeleteFunc(slices.Clone(all), func(m mutant) bool { return m.Kind != deletion })
	others := slices.DeleteFunc(all, func(m mutant) bool { return m.Kind == deletion })
	return append(deletions, others...)
}

func byHash(a, b mutant) int {
	hash := func(m mutant) []byte {
		sum := sha256.Sum256(fmt.Append(nil, m.File, m.Function, m.Nth, code(m.Old), code(m.New)))
		return sum[:]
	}
	return slices.Compare(hash(a), hash(b))
}
