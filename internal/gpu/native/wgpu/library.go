// Package wgpu binds the compute subset of wgpu-native v27 through purego.
//
// wgpu-native answers many mistakes with a Rust panic, which ends the process. This package
// is written around them: every device has an error callback, nothing is submitted after an
// error, and a lost device is never touched again.
package wgpu

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Library is a loaded wgpu-native. Each function member is the C function "wgpu" + its name.
type Library struct {
	GetVersion                func() uint32
	CreateInstance            func(*instanceDescriptor) handle
	InstanceEnumerateAdapters func(instance handle, options unsafe.Pointer, adapters *handle) uintptr

	AdapterGetInfo         func(handle, *adapterInfo) uint32
	AdapterInfoFreeMembers func(adapterInfo)
	AdapterHasFeature      func(adapter handle, feature uint32) uint32
	AdapterRequestDevice   func(handle, *deviceDescriptor, callbackInfo) uint64
	AdapterRelease         func(handle)

	DeviceGetQueue              func(handle) handle
	DeviceCreateBindGroupLayout func(handle, *bindGroupLayoutDescriptor) handle
	DeviceCreatePipelineLayout  func(handle, *pipelineLayoutDescriptor) handle
	DeviceCreateShaderModule    func(handle, *shaderModuleDescriptor) handle
	DeviceCreateComputePipeline func(handle, *computePipelineDescriptor) handle
	DeviceCreateBuffer          func(handle, *bufferDescriptor) handle
	DeviceCreateBindGroup       func(handle, *bindGroupDescriptor) handle
	DeviceCreateCommandEncoder  func(device handle, descriptor unsafe.Pointer) handle
	DevicePoll                  func(device handle, wait uint32, index unsafe.Pointer) bool

	BufferMapAsync            func(buffer handle, mode uint64, offset, size uintptr, info callbackInfo) uint64
	BufferGetMappedRange      func(buffer handle, offset, size uintptr) unsafe.Pointer
	BufferGetConstMappedRange func(buffer handle, offset, size uintptr) unsafe.Pointer
	BufferUnmap               func(handle)

	CommandEncoderCopyBufferToBuffer func(encoder, from handle, fromOffset uint64, to handle, toOffset, size uint64)
	CommandEncoderClearBuffer        func(encoder, buffer handle, offset, size uint64)
	CommandEncoderBeginComputePass   func(encoder handle, descriptor unsafe.Pointer) handle
	CommandEncoderFinish             func(encoder handle, descriptor unsafe.Pointer) handle

	ComputePassEncoderSetPipeline        func(pass, pipeline handle)
	ComputePassEncoderSetBindGroup       func(pass handle, index uint32, group handle, count uintptr, offsets *uint32)
	ComputePassEncoderDispatchWorkgroups func(pass handle, x, y, z uint32)
	ComputePassEncoderEnd                func(handle)

	QueueWriteBuffer         func(queue, buffer handle, offset uint64, data *byte, size uintptr)
	QueueSubmit              func(queue handle, count uintptr, commands *handle)
	QueueOnSubmittedWorkDone func(handle, callbackInfo) uint64

	BindGroupRelease, BindGroupLayoutRelease, BufferRelease, CommandBufferRelease func(handle)
	CommandEncoderRelease, ComputePassEncoderRelease, ComputePipelineRelease      func(handle)
	DeviceRelease, PipelineLayoutRelease, QueueRelease, ShaderModuleRelease       func(handle)
}

var (
	loadMu sync.Mutex
	loaded = map[string]*Library{}
)

// Load opens the wgpu-native at path. A library stays loaded for the life of the process.
func Load(path string) (*Library, error) {
	loadMu.Lock()
	defer loadMu.Unlock()
	if lib := loaded[path]; lib != nil {
		return lib, nil
	}
	module, err := openModule(path)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", path, err)
	}
	lib := new(Library)
	if err := lib.bind(module); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	loaded[path] = lib
	return lib, nil
}

// Preload opens a shared library, so that wgpu-native finds it by its bare name.
func Preload(path string) error {
	_, err := openModule(path)
	return err
}

func (lib *Library) bind(module uintptr) error {
	has := func(name string) bool { return symbol(module, "wgpu"+name) != 0 }
	// Some packagers build with version 0, so the exports decide first.
	switch {
	case !has("GetVersion"):
		return fmt.Errorf("is not wgpu-native")
	case has("GetInstanceFeatures"):
		return fmt.Errorf("is wgpu-native v29 or later, whose ABI differs from v27's")
	case !has("GetInstanceCapabilities") || !has("QueueGetTimestampPeriod"):
		return fmt.Errorf("is a wgpu-native older than v27")
	}
	for member, value := range reflect.ValueOf(lib).Elem().Fields() {
		address := symbol(module, "wgpu"+member.Name)
		if address == 0 {
			return fmt.Errorf("lacks the function wgpu%s", member.Name)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	if v := lib.GetVersion(); v != 0 && v>>24 != 27 {
		return fmt.Errorf("is wgpu-native v%d.%d.%d.%d, not v27", v>>24, v>>16&255, v>>8&255, v&255)
	}
	return nil
}
