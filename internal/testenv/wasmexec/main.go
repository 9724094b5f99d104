//go:build browser && !js

// Wasmexec runs a js/wasm test binary on the main thread of a page in headless Chromium, with WebGPU
// on SwiftShader. Give it to `go test -exec`.
//
// The test gets its arguments, the variables that begin with PKGPU_, and this machine's files to read.
// It has no network, and the global function crashGPUProcess ends the browser's GPU process.
package main

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"github.com/pkgpu/pkgpu/internal/testenv/chromium"
)

//go:embed index.html run.js files.js
var page embed.FS

func main() {
	status, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "wasmexec:", err)
		status = 1
	}
	os.Exit(status)
}

// process is what run.js needs to start the test.
type process struct {
	Args   []string          `json:"args"`
	Env    map[string]string `json:"env"`
	Folder string            `json:"folder"`
}

func run(args []string) (status int, err error) {
	folder, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return 0, err
	}
	description, err := json.Marshal(process{Args: args, Env: variables(), Folder: folder})
	if err != nil {
		return 0, err
	}
	tab, stop := chromium.Start(context.Background(), chromium.SwiftShader...)
	defer stop()

	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.Handle("GET /wasm_exec.js", file(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js")))
	routes.Handle("GET /test.wasm", file(args[0]))
	routes.HandleFunc("GET /file", serveNamedFile)
	routes.HandleFunc("POST /output", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(os.Stdout, r.Body) })
	routes.HandleFunc("POST /crash-gpu", func(http.ResponseWriter, *http.Request) {
		_, _ = chromedp.CallBrowser(tab, browser.CrashGPUProcess, cdp.Empty{}) // the test sees whether it has worked
	})
	secret := "/" + rand.Text() // other users of the machine can reach the port too
	server := httptest.NewServer(http.StripPrefix(secret, routes))
	defer server.Close()

	if err := chromedp.Do(tab, chromedp.Navigate(server.URL+secret+"/")); err != nil {
		return 0, err
	}
	return chromedp.Run(tab, chromedp.Evaluate[int](fmt.Sprintf(`import("./run.js").then(m => m.run(%s))`, description), chromedp.EvalAwaitPromise))
}

func variables() map[string]string {
	ours := map[string]string{}
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "PKGPU_") {
			ours[name] = value
		}
	}
	return ours
}

func file(path string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }
}

// serveNamedFile answers with a file's content, or with the names in a folder as JSON.
func serveNamedFile(w http.ResponseWriter, r *http.Request) {
	path := r.FormValue("path")
	if content, err := os.ReadFile(path); err == nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(content)
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	names := []string{}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(names)
}
