//go:build !windows

package wgpu

import "github.com/ebitengine/purego"

func openModule(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(module uintptr, name string) uintptr {
	address, _ := purego.Dlsym(module, name)
	return address
}
