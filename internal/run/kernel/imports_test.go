package kernel

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	comments   = regexp.MustCompile(`//.*`)
	definition = regexp.MustCompile(`(?m)(?:^|; +)(?:fn|const|struct|alias|var<\w+>) (\w+)`)
	local      = regexp.MustCompile(`(?:let|var|const) (\w+)|(\w+):|\.(\w+)`) // also parameters and members
)

// choices has a file for each "import $NAME". The others that a recipe may choose define the same names.
var choices = map[string]string{
	"product":   "words/product_portable",
	"columns":   "bench/columns_u32",
	"entry":     "entry/thread",
	"entries":   "power/entries_plain",
	"family":    "sha2/family256",
	"method":    "power/cios",
	"own_cells": "entry/no_own_cells",
	"scan":      "power/scan_direct",
	"unit":      "limb/integers",
}

func matches(pattern *regexp.Regexp, f *file) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(comments.ReplaceAllString(f.text, ""), -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	return names
}

// visible returns the names that a file defines or is given, and those of all that it imports.
func visible(files map[string]*file, path string) []string {
	f := files[path]
	names := slices.Concat(matches(definition, f), f.constants, f.expects)
	for _, imported := range f.imports {
		names = append(names, visible(files, imported)...)
	}
	for _, choice := range f.choices {
		names = append(names, visible(files, choices[choice])...)
	}
	return names
}

// A kernel compiles as long as some file of it defines a name. This test makes each file's own
// declarations tell where its names come from.
func TestFilesDeclareWhatTheyUse(t *testing.T) {
	paths, err := filepath.Glob("../../../wgsl/*/*.wgsl")
	require.NoError(t, err)
	require.Greater(t, len(paths), 50)
	files, shared := map[string]*file{}, []string{"GROUP", "OPERANDS"}
	for _, path := range paths {
		f, err := read(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "../../../wgsl/"), ".wgsl"))
		require.NoError(t, err)
		files[f.path] = f
		shared = slices.Concat(shared, matches(definition, f), f.constants)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f := files[path]
		known := slices.Concat(visible(files, Prelude), visible(files, path), matches(local, f))
		for _, word := range slices.Compact(slices.Sorted(slices.Values(f.words))) {
			if slices.Contains(shared, word) {
				assert.True(t, slices.Contains(known, word), "%s uses %s, but neither imports nor expects it", path, word)
			}
		}
	}
}
