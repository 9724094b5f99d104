package main

import (
	"errors"
	"strings"

	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type shaderCmd struct {
	Op     string `default:"modexp-1024" help:"The operation, named as for bench."`
	Kernel string `placeholder:"NAME" help:"A part of the name of one of its kernels. The default is the main one."`
	List   bool   `help:"List the operation's kernels."`
}

func (c *shaderCmd) Run(s *session) error {
	op, err := catalog.Parse(c.Op)
	if err != nil {
		return err
	}
	method := s.Method
	if method == program.Auto && !c.List && c.Kernel == "" { // each method has its own main kernel
		method = program.Serial
		if op.IsCurve {
			method = program.Window
		}
	}
	wide := s.Arith == "wide"
	target := program.Target{Wide: wide, Subgroups: wide, Float64: wide, Subnormals: true}
	kernels, err := op.Kernels(s.ctx, target, method)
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
		// The main kernel is the one that has the earliest of these in its name.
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
