package wgpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu"
)

var errClosed = errors.New("the adapter is closed")

func (d *device) Compile(source string) (gpu.Pipeline, error) {
	label := fmt.Sprintf("<kernel %d>", lastReceiver.Add(1))
	if err := d.beginCompile(label); err != nil {
		return 0, err
	}
	code := &shaderSourceWGSL{chain: chainedStruct{sType: sTypeShaderSourceWGSL}, code: view(source)}
	module := d.lib.DeviceCreateShaderModule(d.handle, &shaderModuleDescriptor{nextInChain: &code.chain, label: view(label)})
	pipeline := d.lib.DeviceCreateComputePipeline(d.handle, &computePipelineDescriptor{
		label:   view(label),
		layout:  d.pipelineLayout,
		compute: programmableStageDescriptor{module: module, entryPoint: view("main")},
	})
	d.lib.ShaderModuleRelease(module)

	last, err := d.endCompile(label, pipeline)
	if last {
		d.release()
	}
	if err != nil {
		return 0, err
	}
	return gpu.Pipeline(pipeline), nil
}

func (d *device) beginCompile(label string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || d.lost != nil {
		return cmp.Or(d.lost, errClosed)
	}
	d.compiling[label] = ""
	return nil
}

// endCompile returns the compile's error, and whether it was the last user of a closed device.
func (d *device) endCompile(label string, pipeline handle) (last bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	failure := d.compiling[label]
	delete(d.compiling, label)
	d.pipelines = append(d.pipelines, pipeline) // one that failed has a handle too
	switch {
	case d.closed:
		return len(d.compiling) == 0, errClosed
	case failure != "" && d.lost == nil:
		return false, fmt.Errorf("wgpu-native: %s", strings.TrimSpace(failure))
	}
	return false, d.lost
}
