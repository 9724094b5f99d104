// Package setup finds and installs what pkgpu loads at run time: wgpu-native, and for machines
// without a GPU the Vulkan loader and two software drivers.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Version is the wgpu-native release that the binding is written for.
const Version = "27.0.4.0"

// Remedy tells a user how to get the right wgpu-native.
const Remedy = "run `demo setup` (or call device.Install), or set PKGPU_WGPU_LIBRARY to a copy of wgpu-native v" + Version

// Each part has a folder of its own in the cache, which appears whole or not at all.
const (
	partLibrary     = "wgpu-native-" + Version
	partLoader      = "vulkan-loader"
	partSwiftShader = "swiftshader"
	partLavapipe    = "lavapipe"

	loaderName   = "libvulkan.so.1"
	manifestName = "icd.json"
)

// Cache returns the folder that Install writes to: PKGPU_CACHE, or "pkgpu" in the user's cache.
func Cache() (string, error) {
	if dir := os.Getenv("PKGPU_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (set PKGPU_CACHE): %w", err)
	}
	return filepath.Join(dir, "pkgpu"), nil
}

// cached returns the path of an installed file, or "". Code is loaded from the cache, so a
// cache that others can write to counts as empty.
func cached(part, name string) string {
	dir, err := Cache()
	if err != nil || checkPrivate(dir) != nil {
		return ""
	}
	return firstFile(filepath.Join(dir, part, name))
}

func firstFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

func libraryName() string {
	switch runtime.GOOS {
	case "windows":
		return "wgpu_native.dll"
	case "darwin":
		return "libwgpu_native.dylib"
	}
	return "libwgpu_native.so"
}

// systemFiles returns the places where the system may keep a library.
func systemFiles(name string) []string {
	var dirs []string
	switch runtime.GOOS {
	case "windows":
		if root := os.Getenv("SystemRoot"); filepath.IsAbs(root) {
			dirs = []string{filepath.Join(root, "System32")}
		}
	case "darwin":
		dirs = []string{"/usr/local/lib", "/opt/homebrew/lib"}
	default:
		dirs = []string{"/usr/local/lib", "/usr/lib/" + machine() + "-linux-gnu", "/usr/lib64", "/usr/lib"}
	}
	for i, dir := range dirs {
		dirs[i] = filepath.Join(dir, name)
	}
	return dirs
}

func machine() string {
	return map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
}

// Libraries returns the copies of wgpu-native to try, best first. A path that the user gave,
// here or in PKGPU_WGPU_LIBRARY, is the only candidate. The working directory is never searched.
func Libraries(explicit string) ([]string, error) {
	if explicit = cmp.Or(explicit, os.Getenv("PKGPU_WGPU_LIBRARY")); explicit != "" {
		path, err := filepath.Abs(explicit)
		if err != nil || firstFile(path) == "" {
			return nil, fmt.Errorf("wgpu-native is not at %s", explicit)
		}
		return []string{path}, nil
	}
	var places []string
	if exe, err := os.Executable(); err == nil {
		places = append(places, filepath.Join(filepath.Dir(exe), libraryName()))
	}
	places = append(append(places, cached(partLibrary, libraryName())), systemFiles(libraryName())...)
	places = slices.DeleteFunc(places, func(path string) bool { return firstFile(path) == "" })
	if len(places) > 0 {
		return places, nil
	}
	if dir, err := Cache(); err == nil {
		if err := checkPrivate(dir); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("wgpu-native was not loaded from the cache: %w", err)
		}
	}
	return nil, errors.New("wgpu-native is not installed")
}

// Loader returns the Vulkan loader that Install added, or "".
func Loader() string { return cached(partLoader, loaderName) }

// Drivers returns the manifests of the software drivers that Install added.
func Drivers() []string {
	paths := []string{cached(partLavapipe, manifestName), cached(partSwiftShader, manifestName)}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Headers returns the folder with wgpu-native's C headers, or "".
func Headers() string {
	if path := cached(partLibrary, "wgpu.h"); path != "" {
		return filepath.Dir(path)
	}
	return ""
}
