package bench

import (
	"context"
	"errors"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
)

// paperRow is a measurement that a paper made. A batch of 0 is a large one.
type paperRow struct {
	op, method string
	batch      int
	published  string
}

type paperTable struct {
	title string
	rows  []paperRow
}

// sweep returns a row for each batch size, with the figures that were published for some.
func sweep(op, method string, batches []int, published map[int]string) []paperRow {
	var rows []paperRow
	for _, n := range batches {
		rows = append(rows, paperRow{op: op, method: method, batch: n, published: published[n]})
	}
	return rows
}

// fleissnerOp is the operation whose figures are speed-ups over one core, and not rates.
const fleissnerOp = "modexp-192-each"

func paperTables() []paperTable {
	batches := []int{1, 8, 32, 256, 1024, 4096, 32768, 262144}
	return []paperTable{
		{title: "Base extension pairs (Szerwinski and Güneysu, Table 2; 8800 GTS)", rows: []paperRow{
			{op: "modexp-1024", method: "rns-mrs-mrs", published: "194/s"},
			{op: "modexp-1024", method: "rns-mrs-shenoy"},
			{op: "modexp-1024", method: "rns-mrs-kawamura"},
			{op: "modexp-1024", method: "rns-bajard-mrs", published: "267/s"},
			{op: "modexp-1024", method: "rns-bajard-shenoy", published: "419/s"},
			{op: "modexp-1024", method: "rns-bajard-kawamura", published: "408/s"},
			{op: "modexp-2048", method: "rns-mrs-mrs", published: "28/s"},
			{op: "modexp-2048", method: "rns-mrs-shenoy"},
			{op: "modexp-2048", method: "rns-mrs-kawamura"},
			{op: "modexp-2048", method: "rns-bajard-mrs", published: "38/s"},
			{op: "modexp-2048", method: "rns-bajard-shenoy", published: "56/s"},
			{op: "modexp-2048", method: "rns-bajard-kawamura", published: "55/s"},
		}},
		{title: "Throughput and latency (Szerwinski and Güneysu, Table 3; 8800 GTS)", rows: []paperRow{
			{op: "modexp-1024", method: "cios", published: "813/s"},
			{op: "modexp-1024", method: "cios", batch: 1, published: "6,930 ms"},
			{op: "modexp-1024", method: "rns", published: "439.8/s"},
			{op: "modexp-1024", method: "rns", batch: 1, published: "144 ms"},
			{op: "modexp-2048", method: "cios", published: "104.3/s"},
			{op: "modexp-2048", method: "cios", batch: 1, published: "55,184 ms"},
			{op: "modexp-2048", method: "rns", published: "57.9/s"},
			{op: "modexp-2048", method: "rns", batch: 1, published: "849 ms"},
			{op: "p224-ecdh", method: "jacobian", published: "1,412.6/s"},
			{op: "p224-ecdh", method: "jacobian", batch: 1, published: "305 ms"},
		}},
		{title: "RSA-1024 by batch size (Harrison and Waldron, Figures 3 and 4; 8800 GTX)", rows: slices.Concat(
			sweep("rsa-1024-sign", "serial", batches, map[int]string{262144: "5,536.75/s at its peak"}),
			sweep("rsa-1024-sign", "cooperative", batches, nil),
			sweep("rsa-1024-sign", "rns", batches, nil),
		)},
		{title: "192-bit speed-up over one CPU core (Fleissner, Table 2, system A)", rows: sweep(
			fleissnerOp, "serial", []int{1, 3, 10, 50, 100, 10000, 100000},
			map[int]string{1: "0.23x", 3: "1.25x", 10: "4.03x", 50: "19.5x", 100: "33.3x", 10000: "138x", 100000: "169x"},
		)},
		{title: "The ladder by batch size (Bos, Table 3; GTX 580)", rows: slices.Concat(
			sweep("p224-ecdh", "ladder", batches, nil),
			sweep("p224-ecdh", "ladder7", batches, map[int]string{1: "1.9 ms", 262144: "290,535/s at its peak"}),
			sweep("p224-ecdh", "window", batches, nil),
		)},
	}
}

// Papers reruns the tables of the four papers. A software adapter skips the larger batches.
func (m *Meter) Papers(ctx context.Context, report func(Result) error) error {
	const maxSoftwareBatch = 100
	given := m.Device
	kind := given.Info().Kind
	if kind == device.CPU {
		return errors.New("the papers' methods need a GPU or a software adapter")
	}
	defer func() { m.Device = given }()
	for _, table := range paperTables() {
		for _, row := range table.rows {
			if kind == device.Software && row.batch > maxSoftwareBatch {
				continue
			}
			forced, err := given.WithMethod(row.method)
			if err != nil {
				return err
			}
			m.Device = forced
			result, err := m.measureRow(ctx, row)
			if err != nil {
				return err
			}
			result.Table, result.Published = table.title, row.published
			if err := report(result); err != nil {
				return err
			}
		}
	}
	return m.wordTable(ctx, report)
}

func (m *Meter) measureRow(ctx context.Context, row paperRow) (Result, error) {
	op, err := catalog.Parse(row.op)
	if err != nil {
		return Result{}, err
	}
	result, w, err := m.Measure(ctx, op, row.batch)
	if err != nil {
		return Result{}, err
	}
	if row.op == fleissnerOp {
		result.SpeedUp = result.OpsPerS / m.Go(op, w, 1).OpsPerS
	}
	return result, nil
}

// wordTable reruns the one table that times kernels on single words, and not operations.
func (m *Meter) wordTable(ctx context.Context, report func(Result) error) error {
	const title = "Single-word modular multiplications (Harrison and Waldron, Table 1; 8800 GTX)"
	published := []string{"2.89e9/s", "3.63e9/s", "4.64e9/s", "1.12e9/s", "4.71e9/s", "7.99e9/s", ""}
	for i, kernel := range wordbench.Multiplications() {
		result, err := m.measureWords(ctx, kernel)
		if err != nil {
			return err
		}
		result.Table, result.Published = title, published[i]
		if err := report(result); err != nil {
			return err
		}
	}
	return nil
}
