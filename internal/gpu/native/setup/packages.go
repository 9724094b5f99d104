package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pkgpu/pkgpu/internal/gpu/native/setup/tool"
)

func command(ctx context.Context, dir string, args ...string) error {
	_, err := tool.Command{Args: args, Dir: dir}.Output(ctx)
	return err
}

// fromConda installs conda-forge packages into the subfolder "env", then calls finish.
func (in *installer) fromConda(packages string, finish func(dir string) error) source {
	return func(ctx context.Context, dir string) error {
		for _, client := range []string{"micromamba", "mamba", "conda"} {
			if _, err := exec.LookPath(client); err != nil {
				continue
			}
			if err := in.announce(packages, "conda-forge"); err != nil {
				return err
			}
			if err := createEnv(ctx, client, dir, strings.Fields(packages)); err != nil {
				return err
			}
			return finish(dir)
		}
		return errors.New("no conda-forge client (micromamba, mamba or conda) is on PATH")
	}
}

// createEnv keeps clear of the user's own store of packages. By default conda makes hard links into
// that, so the store would share our modes, and may share the damage that is being repaired.
func createEnv(ctx context.Context, client, dir string, packages []string) error {
	store := filepath.Join(dir, "packages")
	args := []string{client, "create", "--yes", "--quiet", "--copy", "--prefix", filepath.Join(dir, "env"), "--override-channels", "--channel", "conda-forge"}
	_, err := tool.Command{Args: append(args, packages...), Dir: dir, Env: []string{"CONDA_PKGS_DIRS=" + store}}.Output(ctx)
	return errors.Join(err, os.RemoveAll(store))
}

// fromApt unpacks a Debian package into the subfolder "root", then calls finish.
func (in *installer) fromApt(name string, finish func(dir string) error) source {
	return func(ctx context.Context, dir string) error {
		if _, err := exec.LookPath("apt-get"); err != nil {
			return errors.New("apt-get is not on PATH")
		}
		if err := in.announce(name, "the system's package archive"); err != nil {
			return err
		}
		if command(ctx, dir, "apt-get", "download", name) != nil {
			// The system's package lists are missing or stale. Private ones need no root.
			lists := filepath.Join(dir, "lists")
			private := "-oDir::State::Lists=" + lists
			if err := os.MkdirAll(filepath.Join(lists, "partial"), 0o700); err != nil {
				return err
			}
			_ = command(ctx, dir, "apt-get", "update", private) // one broken source need not stop the download
			if err := errors.Join(command(ctx, dir, "apt-get", "download", private, name), os.RemoveAll(lists)); err != nil {
				return err
			}
		}
		entries, err := os.ReadDir(dir)
		if err != nil || len(entries) != 1 {
			return errors.Join(fmt.Errorf("apt-get did not leave one file for %s", name), err)
		}
		deb := filepath.Join(dir, entries[0].Name())
		if err := errors.Join(command(ctx, dir, "dpkg-deb", "--extract", deb, "root"), os.Remove(deb)); err != nil {
			return err
		}
		return finish(dir)
	}
}

func (in *installer) libraryFromConda(ctx context.Context, dir string) error {
	return in.fromConda("wgpu-native="+Version+" webgpu-headers", func(dir string) error {
		for _, name := range libraryFiles() {
			path, err := find(dir, name)
			if err != nil {
				return err
			}
			if err := copyFile(filepath.Join(dir, path), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		return os.RemoveAll(filepath.Join(dir, "env"))
	})(ctx, dir)
}

func libraryFiles() []string { return []string{libraryName(), "webgpu.h", "wgpu.h"} }

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}

// swiftShaderFromBrowser takes a copy, which outlives the browser's next update.
func swiftShaderFromBrowser(_ context.Context, dir string) error {
	for _, browser := range []string{"/usr/lib/chromium", "/usr/lib64/chromium-browser", "/usr/lib/chromium-browser", "/opt/google/chrome", "/opt/microsoft/msedge"} {
		if path := firstFile(filepath.Join(browser, swiftShaderName)); path != "" {
			return errors.Join(copyFile(path, filepath.Join(dir, swiftShaderName)), writeManifest(dir, swiftShaderName))
		}
	}
	return errors.New("no installed browser has SwiftShader")
}

// fromSystem leaves the folder empty if the system has a library, which is then found without help.
func fromSystem(name string) source {
	return func(context.Context, string) error {
		if !systemHas(name) {
			return fmt.Errorf("the system has no %s", name)
		}
		return nil
	}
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
		return writeManifest(dir, path)
	}
}
