// Package shader joins constants, generated code and hand-written files into kernels.
package kernel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/wgsl"
)

// Constants become WGSL constants of type u32.
type Constants map[string]int

// Module is the recipe for a kernel.
type Module struct {
	Name      string
	Group     int // threads in a workgroup
	Constants Constants
	// Files are named by their path under wgsl/, less the extension. The runner's prelude is implied.
	Files []string
	// Generate, if set, writes the limb functions. It runs only when the kernel is compiled.
	Generate func() (string, error)
}

// Kernel returns the kernel that m describes.
func (m Module) Kernel() *program.Kernel {
	return &program.Kernel{Name: m.Name, Group: m.Group, Source: m.link}
}

func (m Module) link() (string, error) {
	constants := Constants{"GROUP": m.Group}
	maps.Copy(constants, m.Constants)
	var out strings.Builder
	fmt.Fprintf(&out, "// The pkgpu kernel %s. Generated: edit the files named below instead.\n\n", m.Name)
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		fmt.Fprintf(&out, "const %s = %du;\n", name, constants[name])
	}
	for _, name := range append([]string{"runner/prelude"}, m.Files...) {
		text, err := wgsl.Source(name + ".wgsl")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&out, "\n// ---- wgsl/%s.wgsl\n\n%s", name, strings.Join(unroll(strings.Split(text, "\n"), constants), "\n"))
	}
	if m.Generate != nil {
		text, err := m.Generate()
		if err != nil {
			return "", fmt.Errorf("kernel %s: %w", m.Name, err)
		}
		fmt.Fprintf(&out, "\n// ---- internal/arith/limb\n\n%s", text)
	}
	return out.String(), nil
}

// maxUnroll is the longest loop that is written out. Arrays beyond it do not fit in registers anyway.
const maxUnroll = 44

var unrollable = regexp.MustCompile(`^( *)for \(var (\w+) = 0u; \w+ < (\w+); \w+\+\+\) \{ // unroll$`)

// unroll writes out each loop that is marked "// unroll" and counts to a known constant.
// wgpu gives drivers no hint to unroll, and an array stays in registers only if every index
// into it is constant.
func unroll(lines []string, constants Constants) []string {
	var out []string
	for i := 0; i < len(lines); i++ {
		match := unrollable.FindStringSubmatch(lines[i])
		if match == nil {
			out = append(out, lines[i])
			continue
		}
		indent, counter := match[1], match[2]
		count, known := constants[match[3]]
		if literal, err := strconv.Atoi(strings.TrimSuffix(match[3], "u")); err == nil {
			count, known = literal, true
		}
		length := slices.Index(lines[i+1:], indent+"}")
		if !known || count > maxUnroll || length < 0 {
			out = append(out, lines[i])
			continue
		}
		body := unroll(lines[i+1:i+1+length], constants)
		for value := range count {
			out = append(out, fmt.Sprintf("%s{ const %s = %du;", indent, counter, value))
			out = append(append(out, body...), indent+"}")
		}
		i += length + 1
	}
	return out
}

// Plain returns a kernel with one thread for each item and no generated code.
func Plain(name string, files ...string) *program.Kernel {
	return Module{Name: name, Group: 64, Files: append([]string{"runner/thread_per_item"}, files...)}.Kernel()
}

// Products names the file with the word multiplication of an arithmetic, and that arithmetic.
func Products(wide bool) (file, arithmetic string) {
	if wide {
		return "words/product_wide", "wide"
	}
	return "words/product_portable", "portable"
}

// Flag converts a switch to a constant or a step's argument.
func Flag(on bool) int {
	if on {
		return 1
	}
	return 0
}
