package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

var (
	kinds        = []device.Kind{device.Auto, device.Hardware, device.Software, device.CPU}
	adapterID    = regexp.MustCompile(`^\w+(:[[:xdigit:]]+){3}$`)
	softwareName = regexp.MustCompile(`(?i)^software$|swift|llvm|lava`)
)

// options turns the flags into those of device.Open and device.List.
func (c *cli) options() *device.Options {
	o := &device.Options{Kind: device.Auto, Method: c.Method, Isolate: c.Isolate == nil || *c.Isolate}
	switch kind := device.Kind(strings.ToLower(c.Device)); {
	case slices.Contains(kinds, kind):
		o.Kind = kind
	case adapterID.MatchString(c.Device):
		o.ID = c.Device
	default:
		o.Name = c.Device
	}
	if c.Arith != "auto" {
		o.Arithmetic = device.Arithmetic(c.Arith)
	}
	return o
}

func (s *session) list() ([]device.Info, error) { return device.List(s.ctx, s.options()) }

// open opens the device that the flags name.
func (s *session) open() error {
	defer s.noteNoGPU()
	return s.openWith(s.options())
}

// openLazily is open for a command that may have too little work for a GPU.
func (s *session) openLazily() error {
	o := s.options()
	o.Lazy = true
	return s.openWith(o)
}

// noteNoGPU says, once, if the device has turned out to be the CPU for want of a GPU.
func (s *session) noteNoGPU() {
	if s.dev.Info().Reason != "" {
		s.notedNoGPU.Do(func() { s.notice("running on the CPU: %s", s.withAdvice(call.Handle(s.dev).Engine().NoGPU())) })
	}
}

func (s *session) openWith(o *device.Options) (err error) {
	s.dev, err = device.Open(s.ctx, o)
	return err
}

// withAdvice returns an error's text with the command that helps. The library names none.
func (c *cli) withAdvice(err error) string {
	o := c.options()
	switch {
	case errors.Is(err, device.ErrNoLibrary):
		return strings.Replace(err.Error(), setup.Reinstall, "run `demo setup`", 1)
	case !errors.Is(err, gpu.ErrNotListed):
		return err.Error()
	case strings.EqualFold(c.Device, "gpu"):
		return err.Error() + "; --device hardware takes the best GPU, and `demo devices` lists the others"
	case softwareName.MatchString(c.Device):
		return err.Error() + "; `demo setup --software` adds SwiftShader and lavapipe"
	case o.ID != "" || o.Name != "":
		return err.Error() + "; --device takes auto, hardware, software, cpu, or a name or an ID from `demo devices`"
	}
	return err.Error()
}
