// Package native finds the adapters of wgpu-native, and opens them in this process.
package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Adapters lists the adapters, best first. They can be opened until release is called.
func Adapters(libraryPath string) (adapters []gpu.Adapter, release func(), err error) {
	adapters, release, err = enumerate(libraryPath)
	slices.SortStableFunc(adapters, func(a, b gpu.Adapter) int {
		for _, has := range drawbacks {
			switch {
			case has(a.Info) && !has(b.Info):
				return 1
			case has(b.Info) && !has(a.Info):
				return -1
			}
		}
		return 0
	})
	return adapters, release, err
}

// drawbacks orders adapters. Each outweighs all that follow it.
var drawbacks = []func(gpu.Info) bool{
	func(a gpu.Info) bool { return a.Software },
	func(a gpu.Info) bool { return a.Integrated },
	gpu.Info.CutsLoops,
	func(a gpu.Info) bool { return a.Backend == "D3D12" }, // its default compiler has no 64-bit integers
	func(a gpu.Info) bool { return !a.Int64 },
}

// Choice selects an adapter.
type Choice struct {
	LibraryPath        string
	Hardware, Software bool   // which kinds will do
	Name               string // a part of the name, in any case
}

func (c Choice) matches(a gpu.Info) bool {
	wanted := c.Hardware
	if a.Software {
		wanted = c.Software
	}
	name := strings.ReplaceAll(strings.ToLower(c.Name), "lavapipe", "llvmpipe")
	return wanted && strings.Contains(strings.ToLower(a.Name), name)
}

// Open opens the best adapter that matches c and works.
func (c Choice) Open() (gpu.Device, gpu.Info, error) {
	adapters, release, err := Adapters(c.LibraryPath)
	if err != nil {
		return nil, gpu.Info{}, err
	}
	defer release()
	var names []string
	var failures []error
	for _, a := range adapters {
		names = append(names, a.Name)
		if !c.matches(a.Info) {
			continue
		}
		dev, err := a.Open()
		if err == nil {
			return dev, a.Info, nil
		}
		failures = append(failures, err)
	}
	if failures != nil {
		return nil, gpu.Info{}, errors.Join(failures...)
	}
	wanted, remedy := "hardware GPU", "is its Vulkan, Metal or Direct3D 12 driver installed?"
	if c.Software {
		wanted, remedy = "software adapter", "`demo setup --software` adds SwiftShader and lavapipe"
	}
	if c.Name != "" {
		wanted = fmt.Sprintf("adapter named like %q", c.Name)
	}
	return nil, gpu.Info{}, fmt.Errorf("no %s was found (adapters: %s); %s", wanted, cmp.Or(strings.Join(names, ", "), "none"), remedy)
}
