package wgpu

import "github.com/ebitengine/purego"

// The Windows x64 convention passes a WGPUStringView by pointer.

func messageSecond(f func(a uintptr, message string, userdata uintptr)) uintptr {
	return purego.NewCallback(func(a uintptr, message *foreignView, userdata, _ uintptr) uintptr {
		f(a, message.String(), userdata)
		return 0
	})
}

func messageThird(f func(a, b uintptr, message string, userdata uintptr)) uintptr {
	return purego.NewCallback(func(a, b uintptr, message *foreignView, userdata, _ uintptr) uintptr {
		f(a, b, message.String(), userdata)
		return 0
	})
}
