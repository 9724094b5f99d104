//go:build js

package web

import (
	"cmp"
	"context"
	"fmt"
	"syscall/js"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

func (d *device) Compile(source string) (gpu.Pipeline, error) {
	const patience = 20 * time.Minute // as for a helper process
	giveUp := time.AfterFunc(patience, func() { d.lose(fmt.Errorf("a compile has not ended after %v", patience)) })
	defer giveUp.Stop()

	pipeline, err := d.compile(source)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := cmp.Or(context.Cause(d.life), err); err != nil {
		return 0, err
	}
	d.pipelines = append(d.pipelines, pipeline)
	return gpu.Pipeline(len(d.pipelines)), nil
}

func (d *device) compile(source string) (js.Value, error) {
	var module js.Value
	scopes, err := d.scoped(func() { module = d.handle.Call("createShaderModule", object{"code": source}) })
	if err != nil {
		return js.Undefined(), err
	}
	failures, err := browser.Await(d.life, promiseClass, "all", scopes)
	if err == nil {
		err = firstError(failures)
	}
	if err != nil {
		return js.Undefined(), err
	}
	return browser.Await(d.life, d.handle, "createComputePipelineAsync",
		object{"layout": d.pipelineLayout, "compute": object{"module": module, "entryPoint": "main"}})
}
