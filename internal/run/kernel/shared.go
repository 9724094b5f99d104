package kernel

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pkgpu/pkgpu/wgsl"
)

// A number that Go and WGSL both need is written once, in WGSL, and Go reads it from there by
// name. These functions run as packages are initialised, so they panic if the name is missing.

// after returns the text of a file that follows an opening.
func after(path, opening string) string {
	text, _ := wgsl.Source(path + ".wgsl")
	_, rest, found := strings.Cut(text, opening)
	if !found {
		panic(fmt.Sprintf("kernel: wgsl/%s.wgsl has no %q", path, opening))
	}
	return rest
}

// Constant returns the value of a file's "const NAME = LITERAL;".
func Constant(path, name string) int {
	literal, _, _ := strings.Cut(after(path, "const "+name+" = "), ";")
	value, err := strconv.ParseInt(strings.TrimSuffix(literal, "u"), 0, 32)
	if err != nil {
		panic(fmt.Sprintf("kernel: %s of wgsl/%s.wgsl: %v", name, path, err))
	}
	return int(value)
}

// Struct is a WGSL struct with one member a line.
type Struct struct {
	path         string
	names, types []string
}

// StructOf returns a file's "struct NAME".
func StructOf(path, name string) Struct {
	body, _, _ := strings.Cut(after(path, "struct "+name+" {\n"), "\n}")
	s := Struct{path: path}
	for line := range strings.Lines(body) {
		code, _, _ := strings.Cut(line, "//")
		if member, typeName, ok := strings.Cut(code, ":"); ok {
			s.names = append(s.names, strings.TrimSpace(member))
			s.types = append(s.types, strings.Trim(typeName, ", \n"))
		}
	}
	return s
}

// Len returns the number of members.
func (s Struct) Len() int { return len(s.names) }

// Offset returns where a member lies, in words. Those before it must be words, or arrays of words
// or of vec4<u32> whose length is the file's constant NAME, or NAME / 4u.
func (s Struct) Offset(member string) int {
	offset := 0
	for i, name := range s.names {
		words := 1
		if strings.Contains(s.types[i], "vec4<") {
			words = 4
			offset = (offset + 3) / 4 * 4
		}
		if name == member {
			return offset
		}
		if _, length, isArray := strings.Cut(strings.TrimSuffix(s.types[i], ">"), ", "); isArray {
			constant, quartered := strings.CutSuffix(length, " / 4u")
			words *= Constant(s.path, constant)
			if quartered {
				words /= 4
			}
		}
		offset += words
	}
	panic(fmt.Sprintf("kernel: a struct of wgsl/%s.wgsl has no member %s", s.path, member))
}
