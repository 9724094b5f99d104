// Package wgsl holds pkgpu's hand-written shaders.
//
// The files are not whole modules. Each declares what it imports and takes, in comments that
// begin with "//!". A kernel is several of them, joined with a few constants and with limb
// functions generated for one size and arithmetic; `demo shader` prints the result.
// File names and contents may change in any release.
package wgsl

import "embed"

//go:embed */*.wgsl
var files embed.FS

// Source returns the text of a shader file, such as "power/power.wgsl".
func Source(name string) (string, error) {
	text, err := files.ReadFile(name)
	return string(text), err
}
