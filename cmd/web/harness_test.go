//go:build browser && !js

// These tests use the page as a visitor does, in headless Chromium. `make test-browser` runs them.

package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/testenv/chromium"
)

var (
	scratch  string          // holds the programs web and demo, and the folder site
	firstTab context.Context // keeps the one browser open
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "pkgpu-web-test"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, args := range [][]string{{"go", "build", "-o", scratch, ".", "../demo"}, {built("web"), "build", built("site")}} {
		if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			log.Panicf("%v: %v: %s", args, err, output)
		}
	}
	var stop func()
	firstTab, stop = chromium.Start(context.Background(), chromium.SwiftShader...)
	defer stop()
	if err := chromedp.Do(firstTab); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func built(name string) string { return filepath.Join(scratch, name) }

// run returns the standard output of a program that must succeed.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s %v: %s", program, args, &complaints)
	return string(output)
}

// host is any host of static files. It has what `web build` wrote, in a folder below its root.
type host struct {
	url string

	mu    sync.Mutex
	paths []string
}

// newHost starts a host. A prelude is JavaScript that each worker runs before Go, to stand for another browser.
func newHost(t *testing.T, prelude string) *host {
	const folder = "/some/folder/"
	h, routes := new(host), http.NewServeMux()
	routes.Handle(folder, http.StripPrefix(folder, http.FileServer(http.Dir(built("site")))))
	script, err := os.ReadFile(filepath.Join(built("site"), "worker.js"))
	require.NoError(t, err)
	routes.HandleFunc(folder+"worker.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, "%s\n%s", script, prelude) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.paths = append(h.paths, strings.TrimPrefix(r.URL.Path, folder))
		h.mu.Unlock()
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + folder
	return h
}

// requests returns the paths that the host has been asked for.
func (h *host) requests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.paths)
}
