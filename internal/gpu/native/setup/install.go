package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Options says what Install adds, and how.
type Options struct {
	Software bool      // also the Vulkan loader, SwiftShader and lavapipe
	Offline  bool      // use only what the system already has
	Log      io.Writer // told of each download before it starts
}

// A source fills the folder of one part, or says why it cannot.
type source func(ctx context.Context, dir string) error

type installer struct {
	Options
	cache    string
	archives string            // base URL of the upstream release
	sums     map[string]string // SHA-256 of each archive, by target
}

// Install adds to the cache whatever is missing. It is safe to run several at once.
func Install(ctx context.Context, opts Options) error {
	cache, err := Cache()
	if err != nil {
		return err
	}
	return (&installer{Options: opts, cache: cache, archives: releaseURL, sums: releaseSums}).run(ctx)
}

func (in *installer) run(ctx context.Context) error {
	if in.Log == nil {
		in.Log = io.Discard
	}
	if err := os.MkdirAll(in.cache, 0o700); err != nil {
		return err
	}
	if err := checkPrivate(in.cache); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(in.cache, "lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another set-up: %w", err)
	}
	defer func() { _ = lock.Unlock() }()

	err := in.install(ctx, partLibrary, "set PKGPU_WGPU_LIBRARY to a copy of it", in.libraryFromConda, in.libraryFromRelease)
	if err != nil || !in.Software {
		return err
	}
	if runtime.GOOS != "linux" {
		return errors.New("software adapters are set up on Linux only (Windows has its own, named Basic Render Driver)")
	}
	if firstFile(systemFiles(loaderName)...) == "" {
		err = in.install(ctx, partLoader, "install your system's Vulkan loader, or micromamba",
			in.fromConda("libvulkan-loader", linkFile(loaderName)), in.fromApt("libvulkan1", linkFile(loaderName)))
	}
	lavapipe, swiftShader := driver("libvulkan_lvp.so"), driver("libvk_swiftshader.so")
	return errors.Join(err,
		in.install(ctx, partSwiftShader, "install Chromium, Chrome or Edge",
			swiftShaderFromBrowser, in.fromApt("chromium-common", swiftShader)),
		// conda-forge comes first: its lavapipe is years newer than many a system's.
		in.install(ctx, partLavapipe, "install micromamba, or your system's Mesa Vulkan drivers",
			in.fromConda("mesa-lavapipe", lavapipe), lavapipeFromSystem, in.fromApt("mesa-vulkan-drivers", lavapipe)))
}

// install tries the sources in order, each in a temporary folder that is renamed on success.
func (in *installer) install(ctx context.Context, part, remedy string, sources ...source) error {
	final, temporary := filepath.Join(in.cache, part), filepath.Join(in.cache, part+".partial")
	if _, err := os.Stat(final); err == nil {
		return nil
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	var failures []error
	for _, fill := range sources {
		if err := errors.Join(ctx.Err(), os.RemoveAll(temporary), os.Mkdir(temporary, 0o700)); err != nil {
			return err
		}
		err := fill(ctx, temporary)
		if err == nil {
			return os.Rename(temporary, final)
		}
		failures = append(failures, err)
	}
	return fmt.Errorf("cannot install %s; %s:\n%w", part, remedy, errors.Join(failures...))
}

// announce tells the user of a download, or forbids it.
func (in *installer) announce(what, from string) error {
	if in.Offline {
		return fmt.Errorf("%s is not downloaded from %s when offline", what, from)
	}
	_, err := fmt.Fprintf(in.Log, "downloading %s from %s into %s\n", what, from, in.cache)
	return err
}

// find returns the path, relative to dir, of the first file called name below dir's subfolders.
func find(dir, name string) (string, error) {
	found := ""
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == name && filepath.Dir(path) != dir {
			found = path
			return filepath.SkipAll
		}
		return err
	})
	if err != nil || found == "" {
		return "", errors.Join(fmt.Errorf("the package has no %s", name), err)
	}
	return filepath.Rel(dir, found)
}

// linkFile finishes an unpacked package by linking to one of its files from the top.
func linkFile(name string) func(dir string) error {
	return func(dir string) error {
		path, err := find(dir, name)
		if err != nil {
			return err
		}
		return os.Symlink(path, filepath.Join(dir, name))
	}
}

// driver finishes an unpacked package by writing the manifest of the Vulkan driver in it.
func driver(name string) func(dir string) error {
	return func(dir string) error {
		path, err := find(dir, name)
		if err != nil {
			return err
		}
		return writeManifest(dir, "./"+path)
	}
}

func writeManifest(dir, library string) error {
	manifest, err := json.Marshal(map[string]any{
		"file_format_version": "1.0.0",
		"ICD":                 map[string]string{"library_path": library, "api_version": "1.3.0"},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o600)
}
