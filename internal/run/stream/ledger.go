package stream

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The host's side of the ledger in wgsl/stream/prelude.wgsl. Kernels book every change that they
// make to memory, and the audit then takes off the imprint of all that it finds. If no word has
// changed in any other way, that leaves
//
//	ledger = (the audits' stamps) - (the imprint of all that the host has uploaded).
//
// A change to any one word always alters the total. Wider damage leaves it alone with a chance
// of about 2^-32.

var errUnbalanced = fmt.Errorf("%w: an input, a constant or the device's memory is stale or damaged", program.ErrFault)

// word returns the i-th of some little-endian words.
func word(words []byte, i int) uint32 { return binary.LittleEndian.Uint32(words[4*i:]) }

// audit adds the steps that read all that the chunk's other steps could have read. One dispatch
// sees only one table, and only so much of the uniforms, so there may be several.
func (e *encoder) audit(ctx context.Context) error {
	const (
		readsPerThread = 4
		mostThreads    = 1 << 18 // enough to keep any GPU's memory busy
	)
	memoryWords, vectorCells, uniforms, tables := e.outputs, e.cells(), e.Program.Uniforms, e.Program.Tables()

	for first := true; first || len(tables) > 0 || len(uniforms) > 0; first = false {
		step := program.Step{Kernel: auditKernel, Uniform: len(e.Program.Uniforms) - len(uniforms)}
		visible := uniforms[:min(len(uniforms), program.UniformSize)]
		uniforms = uniforms[len(visible):]
		e.ledger -= imprint(0, visible)

		tableCells := 0
		if len(tables) > 0 {
			step.Table, tables = tables[0], tables[1:]
			onDevice, err := e.table(ctx, step.Table)
			if err != nil {
				return err
			}
			tableCells = len(step.Table.Words) / cellWords
			e.ledger -= onDevice.imprint
		}

		reads := memoryWords + vectorCells + len(visible)/cellBytes + tableCells
		threads := min(roundUp(reads/readsPerThread+1, auditKernel.Group), mostThreads)
		if e.Info.Software { // a few long loops suit a CPU, but an old lavapipe cuts them short
			threads = roundUp(reads/mostIterations+1, auditKernel.Group)
		}
		step.Cost = copyCost * ceilDiv(reads, threads)
		step.Arguments = program.Arguments{"memory_words": memoryWords, "vector_cells": vectorCells,
			"uniform_cells": len(visible) / cellBytes, "table_cells": tableCells}
		if err := step.Bind(nil); err != nil {
			return err
		}
		if err := e.step(ctx, &step, grid{x: threads / auditKernel.Group, y: 1, threads: threads}); err != nil {
			return err
		}
		e.ledger += e.stamp
		memoryWords, vectorCells = 0, 0
	}
	return nil
}

// checkLedger fails unless the ledger in a chunk's download balances.
func checkLedger(c *chunk, records, tally []byte) error {
	var total uint32
	for bin := tallyLedger; bin < tallyItems; bin++ {
		total += word(tally, bin)
	}
	if total == c.ledger {
		return nil
	}
	// A record may name the cause more closely.
	if _, _, err := unseal(c, records, 0); err != nil {
		return err
	}
	return errUnbalanced
}
