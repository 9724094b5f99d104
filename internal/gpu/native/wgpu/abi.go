package wgpu

import (
	"structs"
	"unsafe"
)

// The structs of webgpu.h and wgpu.h that the compute subset needs. Type and member names
// follow the headers, so that a test can check every size and offset with a C compiler.

type handle = uintptr

type stringView struct {
	data   *byte
	length uintptr
}

func view(s string) stringView { return stringView{unsafe.StringData(s), uintptr(len(s))} }

// foreignView is a stringView that wgpu-native has filled in. Its address is no Go pointer: that
// of an empty string is 1, and the runtime aborts if it finds such a pointer on a stack.
type foreignView struct {
	data, length uintptr
}

func (v foreignView) String() string {
	if v.data == 0 || v.length == 0 {
		return ""
	}
	text := *(**byte)(unsafe.Pointer(&v.data))
	if v.length == ^uintptr(0) { // WGPU_STRLEN: the text ends at a NUL
		v.length = 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(text), v.length)) != 0 {
			v.length++
		}
	}
	return string(unsafe.Slice(text, v.length))
}

type chainedStruct struct {
	_     structs.HostLayout
	next  *chainedStruct
	sType uint32
}

type instanceExtras struct {
	_                       structs.HostLayout
	chain                   chainedStruct
	backends, flags         uint64
	dx12ShaderCompiler      uint32
	gles3MinorVersion       uint32
	glFenceBehaviour        uint32
	dxcPath                 stringView
	dxcMaxShaderModel       uint32
	dx12PresentationSystem  uint32
	budgetForDeviceCreation *uint8
	budgetForDeviceLoss     *uint8
}

type instanceCapabilities struct {
	_                    structs.HostLayout
	nextInChain          *chainedStruct
	timedWaitAnyEnable   uint32
	timedWaitAnyMaxCount uintptr
}

type instanceDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	features    instanceCapabilities
}

type adapterInfo struct {
	_                                            structs.HostLayout
	nextInChain                                  *chainedStruct
	vendor, architecture, device, description    foreignView
	backendType, adapterType, vendorID, deviceID uint32
}

type queueDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	label       stringView
}

// callbackInfo is the layout shared by every WGPU…CallbackInfo that has a mode.
type callbackInfo struct {
	_                              structs.HostLayout
	nextInChain                    *chainedStruct
	mode                           uint32
	callback, userdata1, userdata2 uintptr
}

type uncapturedErrorCallbackInfo struct {
	_                              structs.HostLayout
	nextInChain                    *chainedStruct
	callback, userdata1, userdata2 uintptr
}

type deviceDescriptor struct {
	_                           structs.HostLayout
	nextInChain                 *chainedStruct
	label                       stringView
	requiredFeatureCount        uintptr
	requiredFeatures            *uint32
	requiredLimits              unsafe.Pointer
	defaultQueue                queueDescriptor
	deviceLostCallbackInfo      callbackInfo
	uncapturedErrorCallbackInfo uncapturedErrorCallbackInfo
}

type bufferDescriptor struct {
	_                structs.HostLayout
	nextInChain      *chainedStruct
	label            stringView
	usage, size      uint64
	mappedAtCreation uint32
}

type shaderSourceWGSL struct {
	_     structs.HostLayout
	chain chainedStruct
	code  stringView
}

type shaderModuleDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	label       stringView
}

type programmableStageDescriptor struct {
	_             structs.HostLayout
	nextInChain   *chainedStruct
	module        handle
	entryPoint    stringView
	constantCount uintptr
	constants     unsafe.Pointer
}

type computePipelineDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	label       stringView
	layout      handle
	compute     programmableStageDescriptor
}

type bufferBindingLayout struct {
	_                structs.HostLayout
	nextInChain      *chainedStruct
	kind             uint32 // "type" in the header
	hasDynamicOffset uint32
	minBindingSize   uint64
}

type bindGroupLayoutEntry struct {
	_              structs.HostLayout
	nextInChain    *chainedStruct
	binding        uint32
	visibility     uint64
	buffer         bufferBindingLayout
	sampler        [2]uint64 // all zero means unused, here and below
	texture        [3]uint64
	storageTexture [3]uint64
}

type bindGroupLayoutDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	label       stringView
	entryCount  uintptr
	entries     *bindGroupLayoutEntry
}

type pipelineLayoutDescriptor struct {
	_                    structs.HostLayout
	nextInChain          *chainedStruct
	label                stringView
	bindGroupLayoutCount uintptr
	bindGroupLayouts     *handle
}

type bindGroupEntry struct {
	_                    structs.HostLayout
	nextInChain          *chainedStruct
	binding              uint32
	buffer               handle
	offset, size         uint64
	sampler, textureView handle
}

type bindGroupDescriptor struct {
	_           structs.HostLayout
	nextInChain *chainedStruct
	label       stringView
	layout      handle
	entryCount  uintptr
	entries     *bindGroupEntry
}

const (
	sTypeShaderSourceWGSL = 2
	sTypeInstanceExtras   = 0x30006

	instanceVulkan, instanceMetal, instanceDX12 = 1, 4, 8
	instanceDiscardHalLabels                    = 4
	compilerFXC, compilerDXC, shaderModel66     = 1, 2, 6

	backendD3D12, backendMetal, backendVulkan = 4, 5, 6
	adapterIntegrated, adapterCPU             = 2, 3

	featureF64, featureSubgroup, featureInt64 = 0x3001D, 0x30021, 0x30026

	usageMapRead, usageMapWrite = 0x01, 0x02
	usageCopySrc, usageCopyDst  = 0x04, 0x08
	usageUniform, usageStorage  = 0x40, 0x80
	mapModeRead, mapModeWrite   = 1, 2

	bindingUniform, bindingStorage, bindingReadOnly = 2, 3, 4
	stageCompute                                    = 4

	callbackSpontaneous = 3
	statusSuccess       = 1
)
