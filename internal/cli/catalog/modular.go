package catalog

import (
	"bytes"
	"context"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
)

// modularSuffix gives the size, and then any of: a modulus for each item, even moduli,
// exponentiation in variable time, and a first operand of twice the size.
const modularSuffix = `-(?P<bits>\d{1,4})(-each)?(-even)?(-vartime)?(-long)?`

var modularScheme = scheme{
	allowsBits: func(bits int) bool { return bits > 0 && bits%8 == 0 && bits <= modexp.MaxBits },
	entries: []entry{
		{pattern: "modexp" + modularSuffix, prepare: modExp},
		{pattern: `modexp-(?P<bits>\d{1,4})-(base|exponent|exponent-vartime)`, prepare: modExp},
		{pattern: `modexp-(?P<bits>224)-nist`, prepare: modExp},
		{pattern: "modmul" + modularSuffix, prepare: modMul},
		{pattern: `modmul-(?P<bits>224)-nist`, prepare: modMul},
		{pattern: "modadd" + modularSuffix, prepare: modAdd},
		{pattern: "modsub" + modularSuffix, prepare: modSub},
		{pattern: "modinv" + modularSuffix, prepare: modInverse},
	},
}

func modExp(_ context.Context, r request) (*Workload, error) {
	exp := field.Exp
	if r.has("vartime") {
		exp = field.ExpVarTime
	}
	return modularWorkload(r, exp, func(x, y, m *big.Int) *big.Int { return x.Exp(x, y, m) }), nil
}

func modMul(_ context.Context, r request) (*Workload, error) {
	return modularWorkload(r, field.Mul, func(x, y, m *big.Int) *big.Int { return x.Mul(x, y).Mod(x, m) }), nil
}

func modAdd(_ context.Context, r request) (*Workload, error) {
	return modularWorkload(r, field.Add, func(x, y, m *big.Int) *big.Int { return x.Add(x, y).Mod(x, m) }), nil
}

func modSub(_ context.Context, r request) (*Workload, error) {
	return modularWorkload(r, field.Sub, func(x, y, m *big.Int) *big.Int { return x.Sub(x, y).Mod(x, m) }), nil
}

func modInverse(_ context.Context, r request) (*Workload, error) {
	inverse := func(ctx context.Context, dev *device.Device, out, x, _, moduli *device.Batch) error {
		// Some random numbers have no inverse, which Check confirms.
		return call.Fatal(field.Inverse(ctx, dev, out, x, moduli))
	}
	return modularWorkload(r, inverse, func(x, _, m *big.Int) *big.Int { return x.ModInverse(x, m) }), nil
}

// modularFunc is a function of package field with two operands.
type modularFunc func(ctx context.Context, dev *device.Device, out, x, y, moduli *device.Batch) error

// modularWorkload runs ours on a random x, and on a random y of full length. theirs is the same
// function in math/big. It may overwrite x, and returns nil where there is no result.
func modularWorkload(r request, ours modularFunc, theirs func(x, y, m *big.Int) *big.Int) *Workload {
	size := r.bits / 8
	x, y, moduli := RandomBatch(r.items, size), fullLength(r.items, size), randomModuli(r)
	switch {
	case r.has("long"):
		x = RandomBatch(r.items, 2*size)
	case r.has("base"):
		x = device.Repeat(x.At(0), r.items)
	case r.has("exponent"):
		y = device.Repeat(y.At(0), r.items)
	}
	out := new(device.Batch)
	expect := func(i int) *big.Int { return theirs(integer(x.At(i)), integer(y.At(i)), integer(moduli.At(i))) }
	return &Workload{
		Run: func(ctx context.Context, dev *device.Device) error { return ours(ctx, dev, out, x, y, moduli) },
		Check: func(i int) error {
			want := expect(i)
			if want == nil {
				return agree(len(out.At(i)) == 0)
			}
			return agree(bytes.Equal(out.At(i), want.FillBytes(make([]byte, size))))
		},
		Go: func(i int) { expect(i) },
	}
}

// randomModuli returns one odd modulus for all items, unless the name asks otherwise.
func randomModuli(r request) *device.Batch {
	if r.has("nist") {
		return device.Repeat(modexp.P224.Bytes(), r.items)
	}
	each, even := r.has("each"), r.has("even")
	size, distinct := r.bits/8, 1
	if each {
		distinct = r.items
	}
	moduli := fullLength(distinct, size)
	for i := range distinct {
		if even {
			moduli.At(i)[size-1] &^= 1
		} else {
			moduli.At(i)[size-1] |= 1
		}
	}
	if each {
		return moduli
	}
	return device.Repeat(moduli.At(0), r.items)
}

// fullLength returns n random numbers of size bytes, with their top bits set.
func fullLength(n, size int) *device.Batch {
	numbers := RandomBatch(n, size)
	for i := range n {
		numbers.At(i)[0] |= 0x80
	}
	return numbers
}

func integer(bigEndian []byte) *big.Int { return new(big.Int).SetBytes(bigEndian) }
