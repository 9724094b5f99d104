// Package setup finds and installs what pkgpu loads at run time: wgpu-native, and for machines
// without a GPU the Vulkan loader and two software drivers.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Version is the wgpu-native release that the binding is written for.
const Version = "27.0.4.0"

// Reinstall is the part of Remedy that a program may put in words of its own.
const Reinstall = "install the application again or run its set-up"

// Remedy tells an application's user how to get the right wgpu-native, given the path that the
// application has asked for, if any.
func Remedy(explicit string) string {
	const variable = "set PKGPU_WGPU_LIBRARY to a copy of wgpu-native v" + Version
	switch {
	case explicit != "":
		return Reinstall
	case os.Getenv("PKGPU_WGPU_LIBRARY") != "":
		return variable + ", or unset it"
	}
	return Reinstall + ", or " + variable
}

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

// cached is [part.locate] in the user's cache.
func (p part) cached() (string, error) {
	cache, err := Cache()
	if err != nil {
		return "", errAbsent
	}
	return p.locate(cache)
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
func systemFiles(name string) (paths []string) {
	for _, dir := range systemFolders() {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func systemHas(name string) bool { return firstFile(systemFiles(name)...) != "" }

func machine() string {
	return map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
}

// Libraries returns the copies of wgpu-native to try, best first. A path that the user gave,
// here or in PKGPU_WGPU_LIBRARY, is the only candidate. The working directory is never searched.
// A copy that is empty or cut short is left out. If none is left, the error says why.
func Libraries(explicit string) ([]string, error) {
	if explicit = cmp.Or(explicit, os.Getenv("PKGPU_WGPU_LIBRARY")); explicit != "" {
		path, err := filepath.Abs(explicit)
		if err == nil {
			path, err = outsideCache(path)
		}
		if errors.Is(err, errAbsent) {
			return nil, fmt.Errorf("wgpu-native is not at %s", explicit)
		}
		if err != nil {
			return nil, fmt.Errorf("wgpu-native cannot be used: %w", err)
		}
		return []string{path}, nil
	}

	var paths []string
	var faults []error
	consider := func(path string, err error) {
		if err == nil {
			paths = append(paths, path)
		} else if !errors.Is(err, errAbsent) {
			faults = append(faults, err)
		}
	}
	if exe, err := os.Executable(); err == nil {
		consider(outsideCache(filepath.Join(filepath.Dir(exe), libraryName())))
	}
	consider(library.cached())
	for _, path := range systemFiles(libraryName()) {
		consider(outsideCache(path))
	}
	switch {
	case paths != nil:
		return paths, nil
	case faults != nil:
		return nil, fmt.Errorf("wgpu-native cannot be used: %w", errors.Join(faults...))
	}
	return nil, errors.New("wgpu-native is not installed")
}

// outsideCache checks a library that someone else has put in place, and returns its path. A format
// that is unknown here is left to the system's loader.
func outsideCache(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return "", explainDenial(path, err)
	}
	if err != nil || !info.Mode().IsRegular() {
		return "", errAbsent
	}
	if err := checkWhole(path); err != nil && !errors.Is(err, errUnknownFormat) {
		return "", err
	}
	return path, nil
}

// Loader returns the Vulkan loader that Install added, or "" if there is none that can be used.
func Loader() string {
	path, _ := loader.cached()
	return path
}

// Drivers returns the manifests of the software drivers that Install added, and that can be used.
func Drivers() []string {
	first, _ := lavapipe.cached()
	second, _ := swiftShader.cached()
	return slices.DeleteFunc([]string{first, second}, func(path string) bool { return path == "" })
}

// Skipped says which parts of the cache [Libraries], [Loader] and [Drivers] leave out, and why.
// It returns nil if all that is installed can be used.
func Skipped() error {
	cache, err := Cache()
	if err != nil {
		return nil
	}
	if _, err := checkCache(cache); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the cache cannot be used: %w", err)
	}
	var faults []error
	for _, p := range []part{library, loader, swiftShader, lavapipe} {
		if _, err := p.locate(cache); err != nil && !errors.Is(err, errAbsent) {
			faults = append(faults, fmt.Errorf("%s cannot be used: %w", p.folder, err))
		}
	}
	return errors.Join(faults...)
}

// Headers returns the folder with wgpu-native's C headers, or "".
func Headers() string {
	cache, err := Cache()
	if err != nil {
		return ""
	}
	if _, err := privateFile(cache, filepath.Join(partLibrary, "wgpu.h")); err != nil {
		return ""
	}
	return filepath.Join(cache, partLibrary)
}
