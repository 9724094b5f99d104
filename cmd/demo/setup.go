package main

import (
	"fmt"

	"github.com/pkgpu/pkgpu/device"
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
		return fmt.Errorf("the cache is complete, but no adapter can be listed: %w", err)
	}
	return nil
}

func (s *session) install(software bool) error {
	options := &device.InstallOptions{Software: software, Offline: s.Offline, Log: cancellableWriter{s.ctx, s.stderr}}
	return s.changeFiles(func() error { return device.Install(s.ctx, options) })
}
