package main

import (
	"slices"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type tourCmd struct{}

func (*tourCmd) Run(s *session) error {
	if err := s.openForTour(); err != nil {
		return err
	}
	info := s.dev.Info()
	s.printf("pkgpu on %s\n", describe(info))
	if info.Kind == device.Software {
		s.printf("This adapter runs the real shaders on the CPU: the results count, the speed does not.\n")
	}
	s.printf("\n%-16s %9s %12s %12s\n", "Operation", "Batch", "pkgpu", "Go")
	meter := &bench.Meter{Device: s.dev, Time: 250 * time.Millisecond, Quick: true}
	for _, name := range []string{"modexp-1024", "rsa-2048-sign", "rsa-2048-verify", "p224-ecdh"} {
		op, err := bench.Parse(name)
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

func (s *session) methodSuits(op bench.Op) bool {
	return s.Method == program.Auto || slices.Contains(program.CurveMethods, s.Method) == op.IsCurve
}

// openForTour installs what is missing, and shows shaders at work even where there is no GPU.
func (s *session) openForTour() (err error) {
	o := s.options()
	if o.Kind == device.CPU {
		return s.open()
	}
	if _, missing := device.List(s.ctx, nil); missing != nil {
		if err := s.install(false); err != nil {
			s.notice("%v", err)
		}
	}
	anything := o.Kind == device.Auto && o.Name == ""
	if anything {
		o.Kind = device.Hardware
	}
	if s.dev, err = device.Open(s.ctx, o); err == nil || o.Kind == device.Hardware && !anything {
		return err
	}
	if anything {
		s.notice("no GPU can be used, so the tour takes a software adapter")
		o.Kind = device.Software
	}
	if err := s.install(true); err != nil {
		s.notice("%v", err)
	}
	if s.dev, err = device.Open(s.ctx, o); err != nil && anything {
		return s.open()
	}
	return err
}
