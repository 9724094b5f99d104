package wgpu

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// Adapters lists the Vulkan, Metal and Direct3D 12 adapters. They can be opened until release
// is called; devices that are open by then live on. Drivers are looked for anew only if the
// text `drivers` is new.
func (lib *Library) Adapters(drivers string) (adapters []gpu.Adapter, release func(), err error) {
	instance, err := lib.instance(drivers)
	if err != nil {
		return nil, nil, gpu.Mark(gpu.ErrNoAdapter, err)
	}
	// The call takes no capacity, so leave room for adapters that appear between the two calls.
	handles := make([]handle, lib.InstanceEnumerateAdapters(instance, nil, nil)+64)
	handles = handles[:lib.InstanceEnumerateAdapters(instance, nil, &handles[0])]
	equals := map[string]int{}
	for _, h := range handles {
		info, model := lib.describe(h)
		info.ID = fmt.Sprintf("%s:%d", model, equals[model])
		equals[model]++
		adapters = append(adapters, gpu.Adapter{Info: info, Open: func() (gpu.Device, error) { return lib.open(h, info) }})
	}
	return adapters, func() {
		for _, h := range handles {
			lib.AdapterRelease(h)
		}
	}, nil
}

func (lib *Library) describe(adapter handle) (info gpu.Info, model string) {
	raw := new(adapterInfo)
	lib.AdapterGetInfo(adapter, raw)
	defer lib.AdapterInfoFreeMembers(*raw)
	info = gpu.Info{
		Name:       raw.device.String(),
		Driver:     raw.description.String(),
		Backend:    map[uint32]string{backendVulkan: "Vulkan", backendMetal: "Metal", backendD3D12: "D3D12"}[raw.backendType],
		Software:   raw.adapterType == adapterCPU,
		Integrated: raw.adapterType == adapterIntegrated,
		Int64:      lib.AdapterHasFeature(adapter, featureInt64) != 0,
		Float64:    lib.AdapterHasFeature(adapter, featureF64) != 0,
		Subgroups:  lib.AdapterHasFeature(adapter, featureSubgroup) != 0,
	}
	return info, fmt.Sprintf("%s:%04x:%04x", strings.ToLower(info.Backend), raw.vendorID, raw.deviceID)
}

func (lib *Library) open(adapter handle, info gpu.Info) (gpu.Device, error) {
	var features []uint32
	for feature, has := range map[uint32]bool{featureInt64: info.Int64, featureF64: info.Float64, featureSubgroup: info.Subgroups} {
		if has {
			features = append(features, feature)
		}
	}
	d := &device{lib: lib, buffers: map[gpu.Buffer]*buffer{}, compiling: map[string]string{}, rhythm: rhythm{software: info.Software}}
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
