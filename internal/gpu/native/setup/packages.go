package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func command(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(args[:2], " "), err, strings.TrimSpace(string(output[max(0, len(output)-400):])))
	}
	return nil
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
			args := []string{client, "create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "env"), "--override-channels", "--channel", "conda-forge"}
			if err := command(ctx, dir, append(args, strings.Fields(packages)...)...); err != nil {
				return err
			}
			return finish(dir)
		}
		return errors.New("no conda-forge client (micromamba, mamba or conda) is on PATH")
	}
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
	const name = "libvk_swiftshader.so"
	for _, browser := range []string{"/usr/lib/chromium", "/usr/lib64/chromium-browser", "/usr/lib/chromium-browser", "/opt/google/chrome", "/opt/microsoft/msedge"} {
		if path := firstFile(filepath.Join(browser, name)); path != "" {
			return errors.Join(copyFile(path, filepath.Join(dir, name)), writeManifest(dir, "./"+name))
		}
	}
	return errors.New("no installed browser has SwiftShader")
}

// lavapipeFromSystem leaves the folder empty: the loader finds the system's driver by itself.
func lavapipeFromSystem(context.Context, string) error {
	if firstFile(systemFiles("libvulkan_lvp.so")...) == "" {
		return errors.New("the system has no lavapipe")
	}
	return nil
}
