//go:build !js

package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed page/*.html page/*.css page/*.js
var page embed.FS

const workerPackage = "github.com/pkgpu/pkgpu/cmd/web/worker"

// site is the page's files, by name.
type site map[string][]byte

// buildSite compiles the worker, and adds the script with which that same Go starts its programs.
func buildSite(ctx context.Context) (site, error) {
	s := site{}
	entries, err := page.ReadDir("page")
	for _, entry := range entries {
		s[entry.Name()], _ = page.ReadFile("page/" + entry.Name()) // it is listed, and in memory
	}
	if err != nil {
		return nil, err
	}
	if s["pkgpu.wasm"], err = compileWorker(ctx); err != nil {
		return nil, err
	}
	root, err := goTool(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	s["wasm_exec.js"], err = os.ReadFile(filepath.Join(root, "lib", "wasm", "wasm_exec.js"))
	return s, err
}

func compileWorker(ctx context.Context) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "pkgpu-web")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "pkgpu.wasm")
	if _, err := goTool(ctx, "build", "-trimpath", "-ldflags=-s", "-o", output, workerPackage); err != nil {
		return nil, fmt.Errorf("cannot compile the page, which needs Go on PATH and a clone of pkgpu as the working directory: %w", err)
	}
	return os.ReadFile(output)
}

// goTool runs the go command for js/wasm, and returns its output.
func goTool(ctx context.Context, args ...string) (string, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %s", args[0], cmp.Or(strings.TrimSpace(complaints.String()), err.Error()))
	}
	return strings.TrimSpace(string(output)), nil
}

func (s site) write(folder string) error {
	for name, content := range s {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// contentTypes takes the place of the system's table, which on Windows may call a script plain text.
var contentTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm"}

// ServeHTTP sets no header that the page's safety needs, so it behaves here as it will on any host.
func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	content, found := s[name]
	if !found {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentTypes[filepath.Ext(name)])
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}
