package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/bench"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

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

type devicesCmd struct {
	JSON bool `name:"json" help:"Print JSON Lines."`
}

func (c *devicesCmd) Run(s *session) error {
	list, err := device.List(s.ctx, nil)
	if err != nil {
		s.notice("%v", err)
	}
	table := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	if !c.JSON {
		_, _ = fmt.Fprintln(table, "NAME\tKIND\tBACKEND\tARITHMETIC\tDRIVER")
	}
	for _, d := range list {
		if c.JSON {
			_ = json.NewEncoder(s.stdout).Encode(map[string]any{"name": d.Name, "kind": d.Kind, "backend": d.Backend, "arith": d.Arithmetic, "driver": d.Driver})
		} else {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", d.Name, d.Kind, d.Backend, cmp.Or(d.Arithmetic, "-"), cmp.Or(d.Driver, "-"))
		}
	}
	return table.Flush()
}

func describe(d device.Info) string {
	details := slices.DeleteFunc([]string{string(d.Kind), d.Backend, d.Driver, string(d.Arithmetic)}, func(s string) bool { return s == "" })
	return d.Name + " (" + strings.Join(details, ", ") + ")"
}

type selftestCmd struct{}

func (*selftestCmd) Run(s *session) error {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	s.printf("pkgpu %s, %s, %s/%s, for wgpu-native v%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH, setup.Version)
	list, _ := device.List(s.ctx, nil)
	for _, d := range list {
		s.printf("Found:  %s\n", describe(d))
	}
	if err := s.open(); err != nil {
		return err
	}
	s.printf("Tested: %s\n\n", describe(s.dev.Info()))
	passed, failed := 0, 0
	cases := bench.Cases()
	if s.dev.Info().Kind == device.Hardware { // the smallest size with floats in several lanes
		cases = append(cases, bench.Case{Op: "modexp-1024", Method: program.Cooperative})
	}
	for _, c := range cases {
		if s.Method != program.Auto && !strings.HasPrefix(c.Method, s.Method) {
			continue
		}
		start := time.Now()
		trace, err := bench.Test(s.ctx, s.dev, c)
		var trials map[string]error
		if err == nil {
			trials, err = bench.Trials(s.ctx, s.dev, c, trace)
		}
		if s.ctx.Err() != nil {
			return err
		}
		if err != nil {
			failed++
			s.printf("FAIL  %-24s %s: %v\n", c.Op, c.Method, err)
			continue
		}
		passed++
		s.printf("ok    %-24s %-20s %-32s %6.2f s\n", c.Op, trace.Method, trace.Variant, time.Since(start).Seconds())
		for _, name := range slices.Sorted(maps.Keys(trials)) {
			if err := trials[name]; err != nil { // no call would have used it, so this is no failure
				s.printf("off   %-24s %v\n", c.Op, err)
			} else {
				s.printf("ok    %-24s %-20s %s\n", c.Op, trace.Method, name)
			}
		}
	}
	if fault := s.dev.Stats().LastFault; fault != nil {
		s.printf("\nLast fault: %v\n", fault)
	}
	if s.printf("\n%d passed, %d failed\n", passed, failed); failed > 0 {
		return errSomeFailed
	}
	return nil
}

type shaderCmd struct {
	Op     string `default:"modexp-1024" help:"The operation, named as for bench."`
	Kernel string `placeholder:"NAME" help:"A part of the name of one of its kernels. The default is the main one."`
	List   bool   `help:"List the operation's kernels."`
}

func (c *shaderCmd) Run(s *session) error {
	op, err := bench.Parse(c.Op)
	if err != nil {
		return err
	}
	method, wide := s.Method, s.Arith == "wide"
	if method == program.Auto && !c.List && c.Kernel == "" {
		method = map[bool]string{false: program.Serial, true: program.Window}[op.IsCurve]
	}
	kernels, err := bench.Kernels(s.ctx, op, program.Target{Wide: wide, Subgroups: wide, Float64: wide, Subnormals: true}, method)
	if err != nil {
		return err
	}
	if c.List {
		for _, k := range kernels {
			s.printf("%s\n", k.Name)
		}
		return nil
	}
	wanted := []string{c.Kernel}
	if c.Kernel == "" {
		wanted = []string{"power-", "-" + method + "-", "-comb-", "inverse", "multiply", "sum"}
	}
	for _, part := range wanted {
		for _, k := range kernels {
			if strings.Contains(k.Name, part) {
				source, err := k.Source()
				s.printf("%s", source)
				return err
			}
		}
	}
	return errors.New("the operation has no such kernel; --list shows them")
}
