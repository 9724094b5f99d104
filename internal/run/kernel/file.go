package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pkgpu/pkgpu/wgsl"
)

// file is a WGSL file with its declarations.
type file struct {
	path, text string
	words      []string // of its code, without the comments

	imports, choices   []string
	generated          bool
	expects, constants []string
	parameters         []Parameter
}

var files sync.Map // by path

func read(path string) (*file, error) {
	if f, ok := files.Load(path); ok {
		return f.(*file), nil
	}
	text, err := wgsl.Source(path + ".wgsl")
	if err != nil {
		return nil, err
	}
	f, err := parse(path, text)
	if err == nil {
		files.Store(path, f)
	}
	return f, err
}

func parse(path, text string) (*file, error) {
	f := &file{path: path, text: text}
	for line := range strings.Lines(text) {
		code, comment, _ := strings.Cut(line, "//")
		f.words = append(f.words, strings.FieldsFunc(code, isPunctuation)...)
		if declaration, ok := strings.CutPrefix(comment, "!"); ok {
			if err := f.declare(declaration); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	if err := f.checkUses(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func isPunctuation(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

var kinds = []Kind{Operand, Slot, Argument, Mode}

func (f *file) declare(line string) error {
	declaration, _, _ := strings.Cut(line, ":")
	words := strings.Fields(declaration)
	if len(words) < 2 || len(words) > 2 && words[0] != "expects" {
		return fmt.Errorf("malformed declaration %q", strings.TrimSpace(line))
	}
	keyword, name := words[0], words[1]
	switch {
	case keyword == "import" && name == "generated":
		f.generated = true
	case keyword == "import" && name[0] == '$':
		f.choices = append(f.choices, name[1:])
	case keyword == "import":
		f.imports = append(f.imports, name)
	case keyword == "expects":
		f.expects = append(f.expects, words[1:]...)
	case keyword == "constant":
		f.constants = append(f.constants, name)
	case slices.Contains(kinds, Kind(keyword)):
		f.parameters = append(f.parameters, Parameter{Kind(keyword), name})
	default:
		return fmt.Errorf("unknown declaration %q", keyword)
	}
	return nil
}

// accessor returns the name of the WGSL function that reads p.
func (p Parameter) accessor() string { return string(p.Kind) + "_" + p.Name }

// checkUses fails unless the file uses all that it declares, and declares every parameter that it reads.
func (f *file) checkUses() error {
	declared := slices.Concat(f.constants, f.expects)
	for _, p := range f.parameters {
		declared = append(declared, p.accessor())
	}
	for _, name := range declared {
		if !slices.Contains(f.words, name) {
			return fmt.Errorf("%s is declared but not used", name)
		}
	}
	for _, word := range f.words {
		prefix, _, compound := strings.Cut(word, "_")
		if compound && slices.Contains(kinds, Kind(prefix)) && !slices.Contains(declared, word) {
			return fmt.Errorf("%s is used but not declared", word)
		}
	}
	return nil
}
