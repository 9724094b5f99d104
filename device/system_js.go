package device

import (
	"context"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// A browser has its own WebGPU, which it always isolates, and no files. system.go has the other side.

func allowIsolation() {}

func (*Options) checkIsolation() error { return nil }

func (*Options) isolates() bool { return native.Linked }

// openChoice does not wait beyond ctx, though a request to the browser cannot be taken back.
func (*Options) openChoice(ctx context.Context, choice native.Choice) (gpu.Device, gpu.Info, error) {
	var adapter gpu.Device
	var info gpu.Info
	opening := parallel.Go(func() (err error) {
		adapter, info, err = choice.Open()
		return err
	})
	if err := opening.Wait(ctx); err != nil {
		parallel.Go(func() error {
			if opening.Wait(context.Background()) == nil {
				adapter.Close()
			}
			return nil
		})
		return nil, gpu.Info{}, err
	}
	return adapter, info, nil
}

func (*Options) listAdapters(ctx context.Context) ([]gpu.Info, error) {
	var list []gpu.Info
	listing := parallel.Go(func() (err error) {
		list, err = native.List("")
		return err
	})
	if err := listing.Wait(ctx); err != nil {
		return nil, err
	}
	return list, nil
}

func (*Options) timingsFolder() string { return "" }

func install(context.Context, InstallOptions) error { return nil }
