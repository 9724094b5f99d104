//go:build !js

// Web builds the page on which a browser runs pkgpu: the self-test, benchmarks, and signatures of
// files. It serves the page on this machine, or writes it to a folder for any host. Run it in a clone,
// with Go on PATH. docs/browser.md is its manual.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
)

type cli struct {
	Serve serveCmd `cmd:"" default:"withargs" help:"Build the page, and serve it to this machine alone (the default)."`
	Build buildCmd `cmd:"" help:"Build the page, and write it to a folder for any host of static files."`
}

type serveCmd struct {
	Port uint16 `help:"The port on 127.0.0.1. The default is any that is free."`
}

func (c *serveCmd) Run() error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(c.Port))))
	if err != nil {
		return err
	}
	s, err := buildSite(context.Background())
	if err != nil {
		return err
	}
	fmt.Printf("Open http://%s/ in a browser. Ctrl-C ends the server.\n", listener.Addr())
	return (&http.Server{Handler: s, ReadHeaderTimeout: time.Minute}).Serve(listener)
}

type buildCmd struct {
	Folder string `arg:"" help:"It is made if it is missing. Files with the names of the page's are replaced."`
}

func (c *buildCmd) Run() error {
	if err := os.MkdirAll(c.Folder, 0o755); err != nil {
		return err
	}
	s, err := buildSite(context.Background())
	if err != nil {
		return err
	}
	if err := s.write(c.Folder); err != nil {
		return err
	}
	fmt.Printf("Wrote %d files to %s. A browser gives them WebGPU only over HTTPS or from localhost.\n", len(s), c.Folder)
	return nil
}

func main() {
	const cannotRun = 2 // as for demo
	parser := kong.Must(new(cli), kong.Name("web"), kong.Description("A page on which a browser runs pkgpu."))
	parsed, err := parser.Parse(os.Args[1:])
	if err == nil {
		err = parsed.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "web:", err)
		os.Exit(cannotRun)
	}
}
