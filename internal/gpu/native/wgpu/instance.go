package wgpu

import (
	"errors"
	"sync"
)

// An instance lives as long as the process. Each new one loads the drivers again, which leaks
// memory, and NVIDIA's driver stops loading after some thirty times.
var (
	instancesMu sync.Mutex
	instances   = map[instanceKey]handle{}
)

type instanceKey struct {
	lib     *Library
	drivers string
}

// instance returns the instance for a set of drivers, and makes it if it is the first.
func (lib *Library) instance(drivers string) (handle, error) {
	instancesMu.Lock()
	defer instancesMu.Unlock()
	key := instanceKey{lib, drivers}
	if instances[key] != 0 {
		return instances[key], nil
	}
	extras := &instanceExtras{
		chain: chainedStruct{sType: sTypeInstanceExtras},
		flags: instanceDiscardHalLabels, // any flag turns the default validation layers off
	}
	if err := chooseBackends(extras); err != nil {
		return 0, err
	}
	instances[key] = lib.CreateInstance(&instanceDescriptor{nextInChain: &extras.chain})
	if instances[key] == 0 {
		return 0, errors.New("wgpu-native could not create an instance")
	}
	return instances[key], nil
}
