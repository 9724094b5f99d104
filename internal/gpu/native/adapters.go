// Package native finds the adapters of wgpu-native, or in a browser those of package web, and opens them in this process.
package native

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// adapters returns the adapters, best first. They can be opened until release is called.
func adapters(libraryPath string) (all []gpu.Adapter, release func(), err error) {
	all, release, err = enumerate(libraryPath)
	slices.SortStableFunc(all, func(a, b gpu.Adapter) int {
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
	return all, release, err
}

// drawbacks orders adapters. Each outweighs all that follow it.
var drawbacks = []func(gpu.Info) bool{
	func(a gpu.Info) bool { return a.Software },
	func(a gpu.Info) bool { return a.Integrated },
	gpu.Info.CutsLoops,
	func(a gpu.Info) bool { return a.Backend == "D3D12" }, // its default compiler has no 64-bit integers
	func(a gpu.Info) bool { return !a.Int64 },
}

// List describes the adapters, best first.
func List(libraryPath string) (list []gpu.Info, err error) {
	all, release, err := adapters(libraryPath)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, a := range all {
		list = append(list, a.Info)
	}
	return list, nil
}

// Choice selects an adapter.
type Choice struct {
	LibraryPath        string
	Hardware, Software bool // which kinds will do
	ID                 string
	Name               string // a part of the name, in any case
	// Prefer lets an adapter with another ID or name stand in. That is a software one only if
	// hardware will not do.
	Prefer bool
}

// How well an adapter suits a choice, best first.
const (
	namedInFull = iota
	named
	standIn
	unfit
)

func (c Choice) rank(a gpu.Info) int {
	wanted, name := strings.ReplaceAll(strings.ToLower(c.Name), "lavapipe", "llvmpipe"), strings.ToLower(a.Name)
	ofKind := a.Software && c.Software || !a.Software && c.Hardware
	hasID := c.ID == "" || strings.EqualFold(c.ID, a.ID)
	switch {
	case ofKind && hasID && name == wanted:
		return namedInFull
	case ofKind && hasID && strings.Contains(name, wanted):
		return named
	case ofKind && c.Prefer && a.Software != c.Hardware:
		return standIn
	}
	return unfit
}

// Names reports whether a is an adapter that c asks for, and no stand-in.
func (c Choice) Names(a gpu.Info) bool { return c.rank(a) <= named }

// Open opens the best adapter that suits c and works.
func (c Choice) Open() (gpu.Device, gpu.Info, error) {
	all, release, err := adapters(c.LibraryPath)
	if err != nil {
		return nil, gpu.Info{}, err
	}
	defer release()
	dev, info, err := c.openOneOf(all)
	if errors.Is(err, gpu.ErrNotListed) && c.Software {
		err = errors.Join(err, skippedDrivers())
	}
	return dev, info, err
}

func (c Choice) openOneOf(all []gpu.Adapter) (gpu.Device, gpu.Info, error) {
	var failures []error
	for rank := range unfit {
		for _, a := range all {
			if c.rank(a.Info) != rank {
				continue
			}
			dev, err := a.Open()
			if err == nil {
				return dev, a.Info, nil
			}
			failures = append(failures, err)
		}
	}
	return nil, gpu.Info{}, gpu.Mark(gpu.ErrNoAdapter, cmp.Or(errors.Join(failures...), gpu.Mark(gpu.ErrNotListed, c.notAmong(all))))
}

func (c Choice) notAmong(all []gpu.Adapter) error {
	var names []string
	for _, a := range all {
		if c.ID != "" {
			a.Name += " as " + a.ID
		}
		names = append(names, a.Name)
	}
	found := cmp.Or(strings.Join(names, ", "), "none")
	switch {
	case c.ID != "" && !c.Prefer && slices.ContainsFunc(all, func(a gpu.Adapter) bool { return strings.EqualFold(a.ID, c.ID) }):
		return fmt.Errorf("the adapter with the ID %q has another kind or name than was asked for (adapters: %s)", c.ID, found)
	case c.ID != "" && !c.Prefer:
		return fmt.Errorf("no adapter with the ID %q was found (adapters: %s)", c.ID, found)
	case c.Name != "" && !c.Prefer:
		return fmt.Errorf("no adapter named like %q was found (adapters: %s)", c.Name, found)
	case c.Hardware:
		return fmt.Errorf("no hardware GPU was found (adapters: %s); %s", found, adviceOnHardware)
	}
	return fmt.Errorf("no software adapter was found (adapters: %s)", found)
}
