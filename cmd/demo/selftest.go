package main

import (
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type selftestCmd struct{}

func (*selftestCmd) Run(s *session) error {
	printEnvironment(s)
	if err := s.open(); err != nil {
		return err
	}
	s.printf("Tested: %s\n\n", describe(s.dev.Info()))
	passed, failed := 0, 0
	for _, c := range catalog.Cases(s.dev.Info().Kind) {
		if s.Method != program.Auto && !strings.HasPrefix(c.Method, s.Method) {
			continue
		}
		err := testCase(s, c)
		switch {
		case s.ctx.Err() != nil:
			return err
		case err != nil:
			failed++
			s.printf("FAIL  %-26s %s: %v\n", c.Op, c.Method, err)
		default:
			passed++
		}
	}
	if fault := s.dev.Stats().LastFault; fault != nil {
		s.printf("\nLast fault: %v\n", fault)
	}
	s.printf("\n%d passed, %d failed\n", passed, failed)
	if failed > 0 {
		return errSomeFailed
	}
	return nil
}

// printEnvironment prints the versions and the adapters, which a report of a failure needs.
func printEnvironment(s *session) {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	s.printf("pkgpu %s, %s, %s/%s, for wgpu-native v%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, setup.Version)
	list, _ := s.list()
	for _, d := range list {
		s.printf("Found:  %s\n", describe(d))
	}
}

// testCase tests a case and its other variants, and prints their lines if the case passes.
func testCase(s *session, c catalog.Case) error {
	start := clock.Now()
	trace, err := c.Test(s.ctx, s.dev)
	if err != nil {
		return err
	}
	trials, err := c.Trials(s.ctx, s.dev, trace)
	if err != nil || s.ctx.Err() != nil { // an interruption says nothing about a variant
		return err
	}
	s.printf("ok    %-26s %-20s %-32s %6.2f s\n", c.Op, trace.Method, trace.Variant, clock.Since(start).Seconds())
	for _, name := range slices.Sorted(maps.Keys(trials)) {
		if err := trials[name]; err != nil { // no call would have used it, so this is no failure
			s.printf("off   %-26s %v\n", c.Op, err)
		} else {
			s.printf("ok    %-26s %-20s %s\n", c.Op, trace.Method, name)
		}
	}
	return nil
}
