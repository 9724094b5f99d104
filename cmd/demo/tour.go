package main

import (
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type tourCmd struct{}

// tourTime is about how long each measurement takes, so that the whole tour takes seconds.
const tourTime = 250 * time.Millisecond

func (*tourCmd) Run(s *session) error {
	if err := s.openForTour(); err != nil {
		return err
	}
	info := s.dev.Info()
	s.printf("pkgpu on %s\n", catalog.Describe(info))
	if info.Kind == device.Software {
		s.printf("This adapter runs the real shaders on the CPU: the results count, the speed does not.\n")
	}
	s.printf("\n%-16s %9s %12s %12s\n", "Operation", "Batch", "pkgpu", "Go")
	meter := &bench.Meter{Device: s.dev, Time: tourTime, Quick: true}
	for _, name := range []string{"modexp-1024", "rsa-2048-sign", "rsa-2048-verify", "p224-ecdh"} {
		op, err := catalog.Parse(name)
		if err != nil {
			return err
		}
		if !s.methodSuits(op) {
			continue
		}
		ours, workload, err := meter.Measure(s.ctx, op, 0)
		if err != nil {
			return err
		}
		theirs := meter.Go(op, workload, ours.Batch)
		s.printf("%-16s %9d %10s/s %10s/s   checked against Go\n", name, ours.Batch, bench.Short(ours.OpsPerS), bench.Short(theirs.OpsPerS))
	}
	s.printf("\nNext: `demo --help` lists the commands, and `demo bench` measures more.\n")
	return nil
}

// methodSuits reports whether --method is one that an operation can use.
func (s *session) methodSuits(op catalog.Op) bool {
	if s.Method == program.Auto {
		return true
	}
	forCurves := slices.Contains(program.CurveMethods, s.Method)
	return forCurves == op.IsCurve
}

// openForTour installs what is missing, and shows shaders at work even where there is no GPU.
func (s *session) openForTour() error {
	o := s.options()
	if o.Kind == device.CPU {
		return s.open()
	}
	if _, err := s.list(); err != nil {
		s.tryInstall(false)
	}
	if o.Kind == device.Auto && o.Name == "" && o.ID == "" {
		return s.openBest(o)
	}
	err := s.openWith(o)
	if err == nil || o.Kind == device.Hardware {
		return err
	}
	s.tryInstall(true) // the adapter that was asked for may be a software one
	return s.openWith(o)
}

// openBest opens a GPU, or else a software adapter, or else the CPU.
func (s *session) openBest(o *device.Options) error {
	o.Kind = device.Hardware
	if err := s.openWith(o); err == nil {
		return nil
	}
	s.notice("no GPU can be used, so the tour takes a software adapter")
	s.tryInstall(true)
	o.Kind = device.Software
	if err := s.openWith(o); err == nil {
		return nil
	}
	return s.open()
}

// tryInstall only reports a failure, since the tour may get by with what is there.
func (s *session) tryInstall(software bool) {
	if err := s.install(software); err != nil {
		s.notice("%v", err)
	}
}
