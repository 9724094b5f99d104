package main

import (
	"errors"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

type setupCmd struct {
	Software bool `help:"Also install the Vulkan loader, SwiftShader and lavapipe, for a machine without a GPU."`
}

func (c *setupCmd) Run(s *session) error {
	if err := s.install(c.Software); err != nil {
		return err
	}
	// The cache is sound now, but PKGPU_WGPU_LIBRARY or the system may still be in the way.
	list, err := s.list()
	if err := printDevices(s, list); err != nil {
		return err
	}
	if err != nil {
		cause := strings.Replace(err.Error(), setup.Reinstall, "delete that file and try again", 1)
		return errors.New("the cache is complete, but no adapter can be listed: " + cause)
	}
	if len(list) == 1 && !c.Software {
		s.notice("there is no adapter: install your GPU's driver, or add software ones with --software")
	}
	return nil
}

func (s *session) install(software bool) error {
	options := &device.InstallOptions{Software: software, Offline: s.Offline, Log: cancellableWriter{s.ctx, s.stderr}}
	return s.changeFiles(func() error { return device.Install(s.ctx, options) })
}
