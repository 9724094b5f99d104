package kernel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Source returns the kernel's WGSL: its constants, a function for each parameter, its files, and
// its generated code. GROUP and OPERANDS are constants of every kernel.
func (k *Kernel) Source() (string, error) {
	in, err := k.Interface()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "// The pkgpu kernel %s. Generated: edit the files named below instead.\n\n", k.Name)

	constants := Constants{"GROUP": k.Group, "OPERANDS": len(in.Operands)}
	maps.Copy(constants, k.Constants)
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		fmt.Fprintf(&out, "const %s = %du;\n", name, constants[name])
	}
	out.WriteString("\n")
	for i, p := range in.Operands {
		if p.Kind == Slot {
			fmt.Fprintf(&out, "fn %s() -> Slot { return nth_slot(%du); }\n", p.accessor(), i)
		} else {
			fmt.Fprintf(&out, "fn %s() -> Num { return nth_operand(%du); }\n", p.accessor(), i)
		}
	}
	for i, p := range in.Arguments {
		fmt.Fprintf(&out, "fn %s() -> u32 { return dispatch.arguments[%d].%c; }\n", p.accessor(), i/4, "xyzw"[i%4])
	}

	for _, f := range in.files {
		lines := unroll(strings.Split(f.text, "\n"), constants)
		fmt.Fprintf(&out, "\n// ---- wgsl/%s.wgsl\n\n%s", f.path, strings.Join(lines, "\n"))
	}
	if k.Generate != nil {
		text, err := k.Generate()
		if err != nil {
			return "", fmt.Errorf("kernel %s: %w", k.Name, err)
		}
		fmt.Fprintf(&out, "\n// ---- generated\n\n%s", text)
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
		indent, counter, limit := match[1], match[2], match[3]
		count, known := constants[limit]
		if literal, err := strconv.Atoi(strings.TrimSuffix(limit, "u")); err == nil {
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
			out = append(out, body...)
			out = append(out, indent+"}")
		}
		i += length + 1
	}
	return out
}
