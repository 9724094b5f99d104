package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/pkgpu/pkgpu/device"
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

func byBatch(op string, methods []string, batches []int, published map[string]string) (rows []paperRow) {
	for _, method := range methods {
		for _, n := range batches {
			rows = append(rows, paperRow{op, method, n, published[fmt.Sprint(method, " ", n)]})
		}
	}
	return rows
}

func paperTables() []paperTable {
	var pairs []paperRow
	for i, op := range []string{"modexp-1024", "modexp-2048"} {
		for _, pair := range []struct {
			method    string
			published [2]string
		}{
			{"rns-mrs-mrs", [2]string{"194/s", "28/s"}}, {"rns-mrs-shenoy", [2]string{}}, {"rns-mrs-kawamura", [2]string{}},
			{"rns-bajard-mrs", [2]string{"267/s", "38/s"}}, {"rns-bajard-shenoy", [2]string{"419/s", "56/s"}}, {"rns-bajard-kawamura", [2]string{"408/s", "55/s"}},
		} {
			pairs = append(pairs, paperRow{op, pair.method, 0, pair.published[i]})
		}
	}
	sweep := []int{1, 8, 32, 256, 1024, 4096, 32768, 262144}
	return []paperTable{
		{"Base extension pairs (Szerwinski and Güneysu, Table 2; 8800 GTS)", pairs},
		{"Throughput and latency (Szerwinski and Güneysu, Table 3; 8800 GTS)", []paperRow{
			{"modexp-1024", "cios", 0, "813/s"}, {"modexp-1024", "cios", 1, "6,930 ms"},
			{"modexp-1024", "rns", 0, "439.8/s"}, {"modexp-1024", "rns", 1, "144 ms"},
			{"modexp-2048", "cios", 0, "104.3/s"}, {"modexp-2048", "cios", 1, "55,184 ms"},
			{"modexp-2048", "rns", 0, "57.9/s"}, {"modexp-2048", "rns", 1, "849 ms"},
			{"p224-ecdh", "jacobian", 0, "1,412.6/s"}, {"p224-ecdh", "jacobian", 1, "305 ms"},
		}},
		{"RSA-1024 by batch size (Harrison and Waldron, Figures 3 and 4; 8800 GTX)",
			byBatch("rsa-1024-sign", []string{"serial", "cooperative", "rns"}, sweep, map[string]string{"serial 262144": "5,536.75/s at its peak"})},
		{"192-bit speed-up over one CPU core (Fleissner, Table 2, system A)",
			byBatch("modexp-192-each", []string{"serial"}, []int{1, 3, 10, 50, 100, 10000, 100000}, map[string]string{
				"serial 1": "0.23x", "serial 3": "1.25x", "serial 10": "4.03x", "serial 50": "19.5x", "serial 100": "33.3x", "serial 10000": "138x", "serial 100000": "169x"})},
		{"The ladder by batch size (Bos, Table 3; GTX 580)",
			byBatch("p224-ecdh", []string{"ladder", "ladder7", "window"}, sweep, map[string]string{"ladder7 1": "1.9 ms", "ladder7 262144": "290,535/s at its peak"})},
	}
}

// Papers reruns the tables of the four papers. A software adapter skips the larger batches.
func (m *Meter) Papers(ctx context.Context, report func(Result) error) error {
	info, whole := m.Device.Info(), m.Device
	if info.Kind == device.CPU {
		return errors.New("the papers' methods need a GPU or a software adapter")
	}
	defer func() { m.Device = whole }()
	for _, table := range paperTables() {
		for _, row := range table.rows {
			if info.Kind == device.Software && row.batch > 100 {
				continue
			}
			result, err := m.paperRow(ctx, whole, row)
			if err != nil {
				return err
			}
			result.Table, result.Published = table.title, row.published
			if err := report(result); err != nil {
				return err
			}
		}
	}
	published := []string{"2.89e9/s", "3.63e9/s", "4.64e9/s", "1.12e9/s", "4.71e9/s", "7.99e9/s", ""}
	for i, kernel := range wordbench.Multiplications() {
		result, err := m.measureWords(ctx, kernel)
		result.Table, result.Published = "Single-word modular multiplications (Harrison and Waldron, Table 1; 8800 GTX)", published[i]
		if err == nil {
			err = report(result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Meter) paperRow(ctx context.Context, dev *device.Device, row paperRow) (result Result, err error) {
	op, err := Parse(row.op)
	if err != nil {
		return result, err
	}
	if m.Device, err = dev.WithMethod(row.method); err != nil {
		return result, err
	}
	result, w, err := m.Measure(ctx, op, row.batch)
	if err == nil && row.op == "modexp-192-each" {
		result.SpeedUp = result.OpsPerS / m.Go(op, w, 1).OpsPerS
	}
	return result, err
}
