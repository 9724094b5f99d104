package main

import (
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

type selftestCmd struct{}

func (*selftestCmd) Run(s *session) error {
	report := catalog.Report{Out: s.stdout}
	devices, _ := s.list()
	report.Environment("wgpu-native v"+setup.Version, devices)
	if err := s.open(); err != nil {
		return err
	}
	_, failed, err := report.Test(s.ctx, s.dev, s.Method)
	if err == nil && failed > 0 {
		return errSomeFailed
	}
	return err
}
