package main

import "github.com/pkgpu/pkgpu/device"

type setupCmd struct {
	Software bool `help:"Also install the Vulkan loader, SwiftShader and lavapipe, for a machine without a GPU."`
}

func (c *setupCmd) Run(s *session) error {
	if err := s.install(c.Software); err != nil {
		return err
	}
	return new(devicesCmd).Run(s)
}

func (s *session) install(software bool) error {
	return device.Install(s.ctx, &device.InstallOptions{Software: software, Offline: s.Offline, Log: s.stderr})
}
