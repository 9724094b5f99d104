package setup

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
)

const (
	releaseURL     = "https://github.com/gfx-rs/wgpu-native/releases/download/v" + Version
	maxArchiveSize = 256 << 20
)

var releaseSums = map[string]string{
	"linux-x86_64":         "271481ef76fbf3ea09631a6079e9493636ecf813cd9c92306c44a1a452991ba1",
	"linux-aarch64":        "a2f22248200997b69373273b10d50a58164f6ed840877289f3e46bff317b134e",
	"macos-x86_64":         "660fe9be59b555ec1d7c839e5cf8b6c71762938af61ab444a7a58dd87970dba2",
	"macos-aarch64":        "15367c26fdbe6892db35007d39f3883593384e777360b70e6bd704cb5dedde53",
	"windows-x86_64-msvc":  "f14ca334b4d253881bde2605bd147f332178d705f56fbd74f81458797c77fce1",
	"windows-aarch64-msvc": "71271c3671bbcbb8935211dc18bfc1f765326d72f6d1710c93afb0d597000aa9",
}

func releaseTarget() string {
	switch runtime.GOOS {
	case "darwin":
		return "macos-" + machine()
	case "windows":
		return "windows-" + machine() + "-msvc"
	}
	return runtime.GOOS + "-" + machine()
}

// libraryFromRelease unpacks the upstream archive, once its checksum is right.
func (in *installer) libraryFromRelease(ctx context.Context, dir string) error {
	want, ok := in.sums[releaseTarget()]
	if !ok {
		return fmt.Errorf("wgpu-native has no release for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	url := in.archives + "/wgpu-" + releaseTarget() + "-release.zip"
	if err := in.announce("wgpu-native", url); err != nil {
		return err
	}
	data, err := download(ctx, url)
	if err != nil {
		return err
	}
	if got := sha256.Sum256(data); hex.EncodeToString(got[:]) != want {
		return fmt.Errorf("%s has SHA-256 %x, not %s", url, got, want)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, file := range archive.File {
		if name := path.Base(file.Name); slices.Contains(libraryFiles(), name) {
			content, err := fs.ReadFile(archive, file.Name)
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				return err
			}
		}
	}
	if firstFile(filepath.Join(dir, libraryName())) == "" {
		return fmt.Errorf("%s has no %s", url, libraryName())
	}
	return nil
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxArchiveSize))
}
