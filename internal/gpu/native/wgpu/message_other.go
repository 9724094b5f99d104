//go:build !(windows && amd64)

package wgpu

import "github.com/ebitengine/purego"

// These platforms pass a WGPUStringView in two registers.

func messageSecond(f func(a uintptr, message string, userdata uintptr)) uintptr {
	return purego.NewCallback(func(a, data, length, userdata, _ uintptr) uintptr {
		f(a, foreignView{data, length}.String(), userdata)
		return 0
	})
}

func messageThird(f func(a, b uintptr, message string, userdata uintptr)) uintptr {
	return purego.NewCallback(func(a, b, data, length, userdata, _ uintptr) uintptr {
		f(a, b, foreignView{data, length}.String(), userdata)
		return 0
	})
}
