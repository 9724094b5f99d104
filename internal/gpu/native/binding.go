//go:build !pkgpu_nogpu && (linux || darwin || windows) && (amd64 || arm64)

package native

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/gpu/native/wgpu"
)

// Linked reports whether this build has the binding.
const Linked = true

const adviceOnHardware = "is its Vulkan, Metal or Direct3D 12 driver installed?"

// skippedDrivers says which of the cache's drivers cannot be used. They are all software ones.
func skippedDrivers() error { return setup.Skipped() }

var enumerating sync.Mutex

func enumerate(libraryPath string) ([]gpu.Adapter, func(), error) {
	lib, err := load(libraryPath)
	if err != nil {
		return nil, nil, gpu.Mark(gpu.ErrNoLibrary, fmt.Errorf("%w; %s", err, setup.Remedy(libraryPath)))
	}
	enumerating.Lock()
	defer enumerating.Unlock()
	if loader := setup.Loader(); loader != "" {
		if err := wgpu.Preload(loader); err != nil {
			return nil, nil, gpu.Mark(gpu.ErrNoAdapter, fmt.Errorf("cannot load the Vulkan loader that set-up installed: %w", err))
		}
	}
	if drivers := setup.Drivers(); len(drivers) > 0 {
		// The Vulkan loader takes extra drivers from the environment alone.
		const name = "VK_ADD_DRIVER_FILES"
		if theirs := os.Getenv(name); theirs != "" {
			drivers = append(drivers, theirs)
		}
		defer setenv(name, strings.Join(drivers, string(os.PathListSeparator)))()
	}
	if runtime.GOOS == "linux" && os.Getenv("XDG_RUNTIME_DIR") == "" {
		defer setenv("NODEVICE_SELECT", "1")() // without a session, this Mesa layer only prints errors
	}
	return lib.Adapters(vulkanSettings())
}

// vulkanSettings returns all that decides which drivers the Vulkan loader takes.
func vulkanSettings() string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool { return !strings.HasPrefix(setting, "VK_") })
	slices.Sort(settings)
	return fmt.Sprint(setup.Loader(), settings)
}

func setenv(name, value string) (restore func()) {
	old, set := os.LookupEnv(name)
	_ = os.Setenv(name, value)
	if set {
		return func() { _ = os.Setenv(name, old) }
	}
	return func() { _ = os.Unsetenv(name) }
}

func load(libraryPath string) (*wgpu.Library, error) {
	paths, err := setup.Libraries(libraryPath)
	for _, path := range paths {
		lib, failure := wgpu.Load(path)
		if failure == nil {
			return lib, nil
		}
		err = errors.Join(err, failure)
	}
	return nil, err
}
