package wgpu

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Adapters lists the Vulkan, Metal and Direct3D 12 adapters. They can be opened until release
// is called; devices that are open by then live on.
func (lib *Library) Adapters() (adapters []gpu.Adapter, release func(), err error) {
	extras := &instanceExtras{
		chain:    chainedStruct{sType: sTypeInstanceExtras},
		backends: instanceVulkan | instanceMetal | instanceDX12,
		flags:    instanceDiscardHalLabels, // any flag turns the default validation layers off
	}
	instance := lib.CreateInstance(&instanceDescriptor{nextInChain: &extras.chain})
	if instance == 0 {
		return nil, nil, errors.New("wgpu-native could not create an instance")
	}
	// The call takes no capacity, so leave room for adapters that appear between the two calls.
	handles := make([]handle, lib.InstanceEnumerateAdapters(instance, nil, nil)+64)
	handles = handles[:lib.InstanceEnumerateAdapters(instance, nil, &handles[0])]
	for _, h := range handles {
		info := lib.describe(h)
		adapters = append(adapters, gpu.Adapter{Info: info, Open: func() (gpu.Device, error) { return lib.open(h, info) }})
	}
	return adapters, func() {
		for _, h := range handles {
			lib.AdapterRelease(h)
		}
		lib.InstanceRelease(instance)
	}, nil
}

func (lib *Library) describe(adapter handle) gpu.Info {
	raw := new(adapterInfo)
	lib.AdapterGetInfo(adapter, raw)
	defer lib.AdapterInfoFreeMembers(*raw)
	return gpu.Info{
		Name:       raw.device.String(),
		Driver:     raw.description.String(),
		Backend:    map[uint32]string{backendVulkan: "Vulkan", backendMetal: "Metal", backendD3D12: "D3D12"}[raw.backendType],
		Software:   raw.adapterType == adapterCPU,
		Integrated: raw.adapterType == adapterIntegrated,
		Int64:      lib.AdapterHasFeature(adapter, featureInt64) != 0,
		Float64:    lib.AdapterHasFeature(adapter, featureF64) != 0,
		Subgroups:  lib.AdapterHasFeature(adapter, featureSubgroup) != 0,
	}
}

func (lib *Library) open(adapter handle, info gpu.Info) (gpu.Device, error) {
	var features []uint32
	for feature, has := range map[uint32]bool{featureInt64: info.Int64, featureF64: info.Float64, featureSubgroup: info.Subgroups} {
		if has {
			features = append(features, feature)
		}
	}
	d := &device{lib: lib, buffers: map[gpu.Buffer]*buffer{}, compiling: map[string]string{}}
	d.key = register(d)
	lib.AdapterRequestDevice(adapter, &deviceDescriptor{
		requiredFeatureCount:        uintptr(len(features)),
		requiredFeatures:            unsafe.SliceData(features),
		deviceLostCallbackInfo:      notify(callbacks().lost, d.key),
		uncapturedErrorCallbackInfo: uncapturedErrorCallbackInfo{callback: callbacks().failed, userdata1: d.key},
	}, notify(callbacks().opened, d.key))
	if d.handle == 0 {
		receivers.Delete(d.key)
		return nil, fmt.Errorf("cannot open %s: %w", info.Name, d.check())
	}
	d.queue = lib.DeviceGetQueue(d.handle)
	d.createLayout()
	if err := d.check(); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot open %s: %w", info.Name, err)
	}
	return d, nil
}
