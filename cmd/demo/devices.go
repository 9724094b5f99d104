package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"text/tabwriter"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/gpu/native/setup"
)

type devicesCmd struct {
	JSON bool `name:"json" help:"Print JSON Lines."`
}

func (c *devicesCmd) Run(s *session) error {
	list, err := s.list()
	if err != nil {
		s.notice("%s", s.withAdvice(err))
	} else if err := setup.Skipped(); err != nil {
		s.notice("%v", err)
	}
	if c.JSON {
		encoder := json.NewEncoder(s.stdout)
		for _, d := range list {
			// s.stdout remembers a write that fails.
			_ = encoder.Encode(map[string]any{"name": d.Name, "kind": d.Kind, "backend": d.Backend, "arith": d.Arithmetic, "driver": d.Driver, "id": d.ID})
		}
		return nil
	}
	return printDevices(s, list)
}

func printDevices(s *session, list []device.Info) error {
	table := tabwriter.NewWriter(s.stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tKIND\tBACKEND\tARITHMETIC\tDRIVER\tID")
	for _, d := range list {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", d.Name, d.Kind, d.Backend, cmp.Or(d.Arithmetic, "-"), cmp.Or(d.Driver, "-"), d.ID)
	}
	return table.Flush()
}
