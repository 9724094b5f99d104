package device

import (
	"cmp"
	"context"
	"io"
)

// InstallOptions says what [Install] adds.
type InstallOptions struct {
	// Software also installs the Vulkan loader, SwiftShader and lavapipe, on Linux.
	Software bool
	// Offline forbids downloads, so only what the system already has is used.
	Offline bool
	// Log, if set, is told of each download before it starts.
	Log io.Writer
}

// Install downloads wgpu-native into the user's cache (or PKGPU_CACHE), unless it is there. It
// is the only function of pkgpu that uses the network. It needs no root, and is safe to run
// from several processes at once. The options may be nil. In a browser it has nothing to do.
func Install(ctx context.Context, opts *InstallOptions) error {
	return install(ctx, *cmp.Or(opts, &InstallOptions{}))
}
