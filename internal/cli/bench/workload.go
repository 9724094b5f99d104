// Package bench measures operations from host bytes to host bytes, on distinct random inputs,
// and checks their results against Go's own packages.
package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/parallel"
)

// Workload is a batch of one operation, with its inputs made.
type Workload struct {
	Run func(ctx context.Context, dev *device.Device) error
	// Check compares item i of the last run with Go's answer.
	Check func(i int) error
	// Go does item i with Go's own packages.
	Go func(i int)
}

// Op is a named operation.
type Op struct {
	Name    string
	IsCurve bool
	// Prepare makes the inputs of n items, on dev where that takes a public-key operation.
	Prepare func(ctx context.Context, dev *device.Device, n int) (*Workload, error)
	openssl opensslTest
}

var (
	modularName = regexp.MustCompile(`^mod(exp|mul|add|inv)-(\d{1,4})(-each)?(-even)?(-vartime)?$`)
	schemeName  = regexp.MustCompile(`^(rsa-(\d{4})-(sign|verify|decrypt)|dsa-(1024|2048|3072)-(sign|verify))$`)
	curveName   = regexp.MustCompile(`^(p224|p256|p384|p521|secp256k1)-(ecdh|sign|verify|verify-shared|verify-compressed|pubkey)$`)
)

// Parse returns the operation with a name.
func Parse(name string) (Op, error) {
	number := func(s string) int { n, _ := strconv.Atoi(s); return n }
	if m := modularName.FindStringSubmatch(name); m != nil && number(m[2])%8 == 0 && number(m[2]) > 0 && number(m[2]) <= modexp.MaxBits {
		return Op{Name: name, Prepare: modularOp{m[1], number(m[2]) / 8, m[3] != "", m[4] != "", m[5] != ""}.prepare}, nil
	}
	if m := schemeName.FindStringSubmatch(name); m != nil && m[4] != "" {
		return dsaOp(name, number(m[4]), m[5]), nil
	} else if m != nil && number(m[2]) >= 1024 && number(m[2]) <= modexp.MaxBits {
		return rsaOp(name, number(m[2]), m[3]), nil
	}
	if m := curveName.FindStringSubmatch(name); m != nil {
		c, err := curve.ByName(m[1])
		return curveOp(name, c, m[2]), err
	}
	return Op{}, fmt.Errorf("unknown operation %q; names look like modexp-2048, modexp-1024-each, modexp-1024-vartime, "+
		"rsa-2048-sign, rsa-2048-verify, dsa-2048-sign, p224-ecdh, p256-sign and p256-verify", name)
}

func randomBatch(n, width int) *device.Batch {
	data := make([]byte, n*width)
	parallel.Blocks(len(data), 1<<20, func(lo, hi int) { _, _ = rand.Read(data[lo:hi]) })
	return device.Wrap(data, width)
}

var errMismatch = errors.New("the result differs from Go's")

func agree(ok bool) error {
	if !ok {
		return errMismatch
	}
	return nil
}

type modularOp struct {
	kind                string
	size                int
	each, even, varTime bool
}

func (op modularOp) prepare(_ context.Context, _ *device.Device, n int) (*Workload, error) {
	x, y, m, out := randomBatch(n, op.size), randomBatch(n, op.size), randomBatch(1, op.size), new(device.Batch)
	if op.each {
		m = randomBatch(n, op.size)
	}
	for i := range m.Len() {
		m.At(i)[0] |= 0x80
		if m.At(i)[op.size-1] |= 1; op.even {
			m.At(i)[op.size-1] ^= 1
		}
	}
	for i := range n {
		y.At(i)[0] |= 0x80
	}
	if !op.each {
		m = device.Repeat(m.At(0), n)
	}
	expect := func(i int) *big.Int {
		a, b, modulus := new(big.Int).SetBytes(x.At(i)), new(big.Int).SetBytes(y.At(i)), new(big.Int).SetBytes(m.At(i))
		switch op.kind {
		case "mul":
			return a.Mul(a, b).Mod(a, modulus)
		case "add":
			return a.Add(a, b).Mod(a, modulus)
		case "inv":
			return a.ModInverse(a, modulus)
		}
		return a.Exp(a, b, modulus)
	}
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error {
			switch {
			case op.kind == "mul":
				return field.Mul(ctx, dev, out, x, y, m)
			case op.kind == "add":
				return field.Add(ctx, dev, out, x, y, m)
			case op.kind == "inv": // some random numbers have no inverse, which Check confirms
				return call.Fatal(field.Inverse(ctx, dev, out, x, m))
			case op.varTime:
				return field.ExpVarTime(ctx, dev, out, x, y, m)
			}
			return field.Exp(ctx, dev, out, x, y, m)
		},
		Check: func(i int) error {
			want := expect(i)
			return agree(want == nil && len(out.At(i)) == 0 || want != nil && bytes.Equal(out.At(i), want.FillBytes(make([]byte, op.size))))
		},
		Go: func(i int) { expect(i) },
	}, nil
}
