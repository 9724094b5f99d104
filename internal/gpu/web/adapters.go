//go:build js

// Package web is the seam over a browser's WebGPU, through syscall/js.
//
// A browser keeps its drivers in a process of their own, so this package works as the helper process
// does. The host sees a copy of each staging buffer, and any error but that of a compile loses the device.
// Nothing waits on the thread: the event loop settles the futures while Pause sleeps.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/browser"
)

// object is a JavaScript dictionary.
type object = map[string]any

// A browser does not list its adapters, so these ask for each kind in turn, the best first.
var requests = []object{
	{"powerPreference": "high-performance"},
	{"powerPreference": "low-power"},
	{"forceFallbackAdapter": true},
}

// Adapters returns the adapters that the browser offers. Each can be opened once.
func Adapters() (adapters []gpu.Adapter, err error) {
	entry := browser.Member(js.Global().Get("navigator"), "gpu")
	if !entry.Truthy() {
		return nil, unlisted(absence())
	}
	failure := errors.New("this browser has WebGPU but offers no adapter; it may be switched off, or barred from this GPU")
	for _, request := range requests {
		adapter, err := ask(entry, "requestAdapter", request)
		if err != nil {
			failure = fmt.Errorf("the browser gave no adapter: %w", err)
			break
		}
		if !adapter.Truthy() {
			continue
		}
		info := describe(adapter)
		if !slices.ContainsFunc(adapters, func(known gpu.Adapter) bool { return known.ID == info.ID }) {
			adapters = append(adapters, gpu.Adapter{Info: info, Open: func() (gpu.Device, error) { return open(adapter, info) }})
		}
	}
	if adapters == nil {
		return nil, unlisted(failure)
	}
	return adapters, nil
}

func unlisted(reason error) error {
	return gpu.Mark(gpu.ErrNoAdapter, gpu.Mark(gpu.ErrNotListed, reason))
}

// absence says why there is no navigator.gpu.
func absence() error {
	if js.Global().Get("isSecureContext").Equal(js.ValueOf(false)) {
		return errors.New("a browser gives WebGPU only to pages from HTTPS or from localhost")
	}
	return errors.New("this browser has no WebGPU")
}

// ask waits for an adapter or a device, as long as for a helper process to open one.
func ask(of js.Value, method string, args ...any) (js.Value, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeoutCause(context.Background(), patience, fmt.Errorf("no answer came within %v", patience))
	defer cancel()
	return browser.Await(ctx, of, method, args...)
}

// softwareName matches the software adapters that a browser may hand out without saying so.
var softwareName = regexp.MustCompile(`(?i)swiftshader|llvmpipe|lavapipe|software|\bwarp\b|basic render`)

// describe makes the most of what a browser tells, which may be nothing: details would identify the user.
func describe(adapter js.Value) gpu.Info {
	const fallback = "isFallbackAdapter" // older browsers have it on the adapter itself
	details := adapter.Get("info")
	vendor, architecture := browser.Text(details, "vendor"), browser.Text(details, "architecture")
	model, description := browser.Text(details, "device"), browser.Text(details, "description")
	info := gpu.Info{
		ID:       strings.Join([]string{"webgpu", vendor, architecture, model}, ":"),
		Name:     cmp.Or(description, strings.TrimSpace(vendor+" "+architecture), "unnamed adapter"),
		Backend:  "WebGPU",
		Software: browser.Member(details, fallback).Truthy() || adapter.Get(fallback).Truthy() || softwareName.MatchString(architecture+" "+description),
	}
	if info.Software {
		info.ID += ":software" // the rest may be as empty as a GPU's
	}
	return info
}
