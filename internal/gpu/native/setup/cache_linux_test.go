package setup

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nobody = 65534

// firstCache returns an installer whose cache is complete, with the layout and the modes of the
// first release: 0700 and 0600 for what that wrote itself, and conda's own below them. Stand-ins
// for the package managers are on PATH, and unpack the same files.
func firstCache(t *testing.T) *installer {
	in, _ := localRelease(t)
	write := func(path string, content []byte, mode fs.FileMode) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, content, mode))
		require.NoError(t, os.Chmod(path, mode))
	}
	unpack := func(env string) {
		for _, name := range []string{libraryName(), swiftShaderName, "webgpu.h", "wgpu.h", loaderName + ".4", "libz.so.1.3"} {
			write(filepath.Join(env, "lib", name), elfLibrary(), 0o775)
		}
		write(filepath.Join(env, "lib", lavapipeName), elfLibrary("libLLVM.so", "libc.so.6"), 0o775)
		write(filepath.Join(env, "lib", "libLLVM.so"), elfLibrary("libz.so.1", "libLLVM.so"), 0o664)
		write(filepath.Join(env, "conda-meta", "llvm.json"), []byte(`{"files": ["lib/libLLVM.so", "lib/libz.so.1"]}`), 0o644)
		require.NoError(t, os.Symlink("libz.so.1.3", filepath.Join(env, "lib", "libz.so.1")))
		require.NoError(t, os.Symlink(loaderName+".4", filepath.Join(env, "lib", loaderName)))
		require.NoError(t, os.Chmod(filepath.Join(env, "lib"), 0o775))
	}
	const manifest = `{"ICD":{"api_version":"1.3.0","library_path":"./%s"},"file_format_version":"1.0.0"}`
	write(filepath.Join(in.cache, "lock"), nil, 0o600)
	write(filepath.Join(in.cache, partLibrary, libraryName()), elfLibrary(), 0o600)
	write(filepath.Join(in.cache, partSwiftShader, swiftShaderName), elfLibrary(), 0o600)
	write(filepath.Join(in.cache, partSwiftShader, manifestName), fmt.Appendf(nil, manifest, swiftShaderName), 0o600)
	write(filepath.Join(in.cache, partLavapipe, manifestName), fmt.Appendf(nil, manifest, "env/lib/"+lavapipeName), 0o600)
	unpack(filepath.Join(in.cache, partLavapipe, "env"))
	unpack(filepath.Join(in.cache, partLoader, "env"))
	require.NoError(t, os.Symlink("env/lib/"+loaderName, filepath.Join(in.cache, partLoader, loaderName)))

	tools := t.TempDir()
	unpack(filepath.Join(tools, "package"))
	for name, script := range map[string]string{
		"micromamba": `case "$CONDA_PKGS_DIRS $*" in "$PWD"/*--copy*) cp -a "${0%/*}/package" env; esac`,
		"apt-get":    `touch package.deb`,
		"dpkg-deb":   `cp -a "${0%/*}/package" root`,
	} {
		write(filepath.Join(tools, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700)
	}
	t.Setenv("PATH", tools)
	return in
}

// handedOut counts the files of the cache that would be loaded.
func handedOut() int {
	path, _ := library.cached()
	count := len(Drivers())
	for _, path := range []string{path, Loader()} {
		if path != "" {
			count++
		}
	}
	return count
}

// asNobody runs f as another user.
func asNobody(t *testing.T, f func()) {
	if err := syscall.Seteuid(nobody); err != nil {
		t.Skipf("this test needs root: %v", err)
	}
	defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	f()
}

// openUp lets all users reach the test's temporary folder, which holds the cache.
func openUp(t *testing.T, cache string) {
	dir := filepath.Dir(cache)
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, os.Chmod(filepath.Dir(dir), 0o755))
}

func TestTheFirstReleasesCacheServesAsItIs(t *testing.T) {
	in := firstCache(t)
	in.Software, in.Offline = true, true
	before := snapshot(t, in.cache)
	require.NoError(t, in.run(t.Context()))
	assert.Equal(t, before, snapshot(t, in.cache))
	assert.Equal(t, 4, handedOut())
}

func TestEveryPartIsCheckedAndRepaired(t *testing.T) {
	for _, name := range []string{
		partLibrary + "/" + libraryName(), "vulkan-loader/env/lib/libvulkan.so.1.4",
		"swiftshader/icd.json", "swiftshader/libvk_swiftshader.so",
		"lavapipe/icd.json", "lavapipe/env/lib/libvulkan_lvp.so", "lavapipe/env/lib/libLLVM.so", "lavapipe/env/lib/libz.so.1.3",
	} {
		for _, kind := range []string{"missing", "cut short"} {
			t.Run(name+" "+kind, func(t *testing.T) {
				in := firstCache(t)
				path := filepath.Join(in.cache, name)
				require.NoError(t, damages[kind](path))
				assert.Equal(t, 3, handedOut())
				assert.ErrorContains(t, Skipped(), path+" is ")

				require.NoError(t, in.run(t.Context()))
				assert.NoError(t, Skipped())
				assert.Len(t, Drivers(), 2)
				assert.True(t, Loader() != "" || systemHas(loaderName))
			})
		}
	}
}

func TestNothingOnTheWayMayBeOpenToOthers(t *testing.T) {
	in := firstCache(t)
	require.NoError(t, share(in.cache))
	for _, name := range []string{
		".", partLibrary, partLibrary + "/" + libraryName(), "vulkan-loader/env/lib", "vulkan-loader/env/lib/libvulkan.so.1.4",
		"lavapipe/icd.json", "lavapipe/env", "lavapipe/env/lib/libvulkan_lvp.so", "lavapipe/env/lib/libz.so.1.3",
	} {
		path := filepath.Join(in.cache, name)
		refused := func() {
			assert.Less(t, handedOut(), 4, name)
			assert.ErrorContains(t, Skipped(), "other users can write to "+path+" (")
		}
		for _, mode := range []fs.FileMode{0o775, 0o757} {
			require.NoError(t, os.Chmod(path, mode))
			refused()
		}
		require.NoError(t, os.Chmod(path, 0o755))
		if os.Chown(path, nobody, -1) == nil { // as root
			refused()
			require.NoError(t, os.Chown(path, os.Geteuid(), -1))
		}
		require.Equal(t, 4, handedOut())
	}
}

func TestNothingLeadsOutOfTheCache(t *testing.T) {
	in := firstCache(t)
	outside := filepath.Join(filepath.Dir(in.cache), "outside.so")
	require.NoError(t, os.WriteFile(outside, elfLibrary(), 0o600))
	link := filepath.Join(in.cache, partLoader, loaderName)
	for target, cause := range map[string]string{outside: "leaves the cache", "../../outside.so": "leaves the cache", loaderName: "loop"} {
		require.NoError(t, os.Remove(link))
		require.NoError(t, os.Symlink(target, link))
		assert.Empty(t, Loader())
		assert.ErrorContains(t, Skipped(), cause)
	}
	for _, driver := range []string{outside, "./../../outside.so", swiftShaderName} {
		manifest := fmt.Appendf(nil, `{"ICD": {"library_path": %q}}`, driver)
		require.NoError(t, os.WriteFile(filepath.Join(in.cache, partSwiftShader, manifestName), manifest, 0o600))
		assert.Len(t, Drivers(), 1)
		assert.ErrorContains(t, Skipped(), "is not in its folder")
	}
}

func TestRootsCacheServesOtherUsers(t *testing.T) {
	for _, umask := range []int{0o077, 0} {
		in := firstCache(t)
		openUp(t, in.cache)
		top := filepath.Join(filepath.Dir(in.cache), "new")
		in.cache, in.Software = filepath.Join(top, "cache"), true
		t.Setenv("PKGPU_CACHE", in.cache)
		usual := syscall.Umask(umask)
		err := in.run(t.Context())
		syscall.Umask(usual)
		require.NoError(t, err)
		require.NoError(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Name() != "lock" && info.Mode()&fs.ModeSymlink == 0 {
				assert.Contains(t, []fs.FileMode{0o644, 0o755}, info.Mode().Perm(), path)
			}
			return err
		}))
		if os.Geteuid() != 0 {
			continue
		}
		parts := handedOut()
		require.GreaterOrEqual(t, parts, 3)
		asNobody(t, func() {
			assert.Equal(t, parts, handedOut())
			assert.NoError(t, in.run(t.Context()))
		})
	}
}

func TestAUserWhoIsKeptOutIsToldWhere(t *testing.T) {
	in := firstCache(t)
	asNobody(t, func() {}) // or skip
	openUp(t, in.cache)
	require.NoError(t, share(in.cache))
	dir := filepath.Join(in.cache, partLibrary)
	for _, path := range []string{filepath.Dir(in.cache), in.cache, dir, filepath.Join(dir, libraryName())} {
		require.NoError(t, os.Chmod(path, 0o700))
		asNobody(t, func() {
			for _, err := range []error{cacheError(t), in.run(t.Context())} {
				require.ErrorIs(t, err, fs.ErrPermission)
				assert.Regexp(t, `\Q`+path+`\E[ :]`, err.Error())
			}
		})
		require.NoError(t, os.Chmod(path, 0o755))
	}
}
