package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// Adapters lists the adapters, best first. They can be opened until release is called.
func Adapters(libraryPath string) (adapters []gpu.Adapter, release func(), err error) {
	adapters, release, err = enumerate(libraryPath)
	rank := func(a gpu.Adapter) int {
		rank := 0
		// Vulkan comes before Direct3D, whose default compiler has no 64-bit integers.
		for _, worse := range []bool{a.Software, a.Integrated, cutsLoops(a.Info), a.Backend == "D3D12", !a.Int64} {
			rank = 2*rank + kernel.Flag(worse)
		}
		return rank
	}
	slices.SortStableFunc(adapters, func(a, b gpu.Adapter) int { return cmp.Compare(rank(a), rank(b)) })
	return adapters, release, err
}

// Choice selects an adapter.
type Choice struct {
	LibraryPath        string
	Hardware, Software bool   // which kinds will do
	Name               string // a part of the name, in any case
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
		name := strings.ReplaceAll(strings.ToLower(c.Name), "lavapipe", "llvmpipe")
		if a.Software && !c.Software || !a.Software && !c.Hardware || !strings.Contains(strings.ToLower(a.Name), name) {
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
