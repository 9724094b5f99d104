//go:build js

package main

import "github.com/pkgpu/pkgpu/device"

// listDevices sends the devices, best first, and says what to expect of the first.
func (j *job) listDevices() (outcome, error) {
	devices, err := device.List(j.ctx, nil)
	for _, d := range devices {
		post("device", object{"id": d.ID, "name": d.Name, "type": string(d.Kind)})
	}
	switch {
	case err != nil:
		return outcome{doubt, "WebGPU is missing: " + err.Error() + ". Everything here runs on the CPU."}, nil
	case devices[0].Kind == device.Software:
		return outcome{doubt, "The only adapter is a software one: " + devices[0].Name +
			". It runs the shaders on the CPU, slowly, so its timings say nothing about a GPU."}, nil
	}
	return outcome{good, "WebGPU runs on a GPU: " + devices[0].Name + "."}, nil
}
