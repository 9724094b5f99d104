package wgpu

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

// purego never frees a callback, so the process has one of each kind. Its userdata is a key
// into receivers, which holds a *device or a *gpu.Future.
var (
	receivers    sync.Map
	lastReceiver atomic.Uintptr
)

func register(receiver any) uintptr {
	key := lastReceiver.Add(1)
	receivers.Store(key, receiver)
	return key
}

func notify(callback uintptr, receiver uintptr) callbackInfo {
	return callbackInfo{mode: callbackSpontaneous, callback: callback, userdata1: receiver}
}

type callbackSet struct{ opened, lost, failed, mapped, finished uintptr }

var callbacks = sync.OnceValue(func() callbackSet {
	onDevice := func(f func(d *device, result uintptr, message string)) uintptr {
		return messageThird(func(_, result uintptr, message string, key uintptr) {
			if d, ok := receivers.Load(key); ok {
				f(d.(*device), result, message)
			}
		})
	}
	return callbackSet{
		opened: onDevice(func(d *device, opened uintptr, message string) {
			if d.handle = opened; opened == 0 {
				d.report(message)
			}
		}),
		lost:   onDevice(func(d *device, _ uintptr, message string) { d.report("device lost: " + message) }),
		failed: onDevice(func(d *device, _ uintptr, message string) { d.report(message) }),
		mapped: messageSecond(resolve),
		finished: purego.NewCallback(func(status, key, _ uintptr) uintptr {
			resolve(status, "the submission did not finish", key)
			return 0
		}),
	}
})

func resolve(status uintptr, message string, key uintptr) {
	future, ok := receivers.LoadAndDelete(key)
	if !ok {
		return
	}
	var err error
	if uint32(status) != statusSuccess {
		err = fmt.Errorf("wgpu-native: %s (status %d)", message, uint32(status))
	}
	future.(*gpu.Future).Resolve(err)
}
