//go:build !js

package device

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/helper"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// What needs an operating system: the helper process and the cache. system_js.go has a browser's side.

func allowIsolation() { helper.Allow(native.Choice.Open) }

func (o *Options) checkIsolation() error {
	if !o.Isolate {
		return nil
	}
	return helper.CheckAllowed()
}

// isolates reports whether the driver is in another process, so that a lost adapter can be replaced.
func (o *Options) isolates() bool { return o.Isolate && native.Linked }

func (o *Options) openChoice(ctx context.Context, choice native.Choice) (gpu.Device, gpu.Info, error) {
	if !o.isolates() {
		return choice.Open()
	}
	size := stream.StagingLimit(cmp.Or(o.MemoryLimit, engine.DefaultMemory))
	return helper.Open(ctx, choice, helper.Panes{Count: stream.StagingBuffers, Size: size})
}

func (o *Options) listAdapters(ctx context.Context) ([]gpu.Info, error) {
	if o.isolates() {
		return helper.List(ctx, o.LibraryPath)
	}
	return native.List(o.LibraryPath)
}

// timingsFolder returns where timings are kept, or "" for nowhere.
func (o *Options) timingsFolder() string {
	cache, err := setup.Cache()
	if err != nil || o.NoStoredTimings || os.Getenv("PKGPU_NO_STORED_TIMINGS") != "" {
		return ""
	}
	return filepath.Join(cache, "timings")
}

func install(ctx context.Context, o InstallOptions) error {
	return setup.Install(ctx, setup.Options(o))
}
