// The Linux library cannot call a callback that has Windows's calling convention. So each is
// replaced by a relay, which finds it in userdata2; the binding leaves that member empty.
//
// A forwarder passes an argument of a type T that holds callbacks through adaptT. A new kind of
// callback fails to compile until it has one here.
#include "wgpu.h"

#define WINDOWS __attribute__((ms_abi))
#define LIST(...) __VA_ARGS__

// RELAY defines the adapter of a kind of callback, given what that takes before its userdata.
#define RELAY(Kind, parameters, arguments)                                                         \
	static void relay##Kind(LIST parameters, void *userdata, void *target) {                       \
		WINDOWS void (*callback)(LIST parameters, void *, void *) = target;                        \
		if (callback) callback(LIST arguments, userdata, NULL);                                    \
	}                                                                                              \
	static WGPU##Kind##CallbackInfo adaptWGPU##Kind##CallbackInfo(WGPU##Kind##CallbackInfo info) { \
		if (info.userdata2) __builtin_trap();                                                      \
		info.userdata2 = info.callback;                                                            \
		info.callback = relay##Kind;                                                               \
		return info;                                                                               \
	}

RELAY(BufferMap, (WGPUMapAsyncStatus status, WGPUStringView text), (status, text))
RELAY(DeviceLost, (const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView text), (device, reason, text))
RELAY(QueueWorkDone, (WGPUQueueWorkDoneStatus status), (status))
RELAY(RequestDevice, (WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView text), (status, device, text))
RELAY(UncapturedError, (const WGPUDevice *device, WGPUErrorType type, WGPUStringView text), (device, type, text))

static WGPUDeviceDescriptor *adaptCopy(WGPUDeviceDescriptor *copy) {
	copy->deviceLostCallbackInfo = adaptWGPUDeviceLostCallbackInfo(copy->deviceLostCallbackInfo);
	copy->uncapturedErrorCallbackInfo = adaptWGPUUncapturedErrorCallbackInfo(copy->uncapturedErrorCallbackInfo);
	return copy;
}

// The copy lives until the forwarder returns.
#define adaptWGPUDeviceDescriptor(descriptor) adaptCopy((WGPUDeviceDescriptor[]){*descriptor})
