package ec

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Field returns the limbs for the curve's field, or for its order.
func (c *Curve) Field(t program.Target, order bool) limb.Field {
	f := limb.Field{Prime: c.P, Wide: t.Wide, Width: 13}
	if t.Wide {
		f.Width = 29 - kernel.Flag(order) // an order has no zero digits, so its sums need a nail more
	}
	if order {
		f.Prime = c.N
	}
	for f.TopBits() < 1 {
		f.Width--
	}
	// A point formula has some 25 products. Beyond this size they are too slow to compile.
	f.Unrolled = !t.Software && f.Limbs() <= 20-6*kernel.Flag(t.Wide)
	return f
}

func cells(f limb.Field) int { return (f.Limbs() + 3) / 4 }

// twos returns the number of times that 2 divides p - 1.
func (c *Curve) twos() int { return int(new(big.Int).Sub(c.P, big.NewInt(1)).TrailingZeroBits()) }

// constants returns the field elements that the shaders name.
func (c *Curve) constants() map[string]*big.Int {
	nonSquare := big.NewInt(2)
	for big.Jacobi(nonSquare, c.P) != -1 {
		nonSquare.Add(nonSquare, big.NewInt(1))
	}
	return map[string]*big.Int{
		"CURVE_A":       big.NewInt(-c.MinusA),
		"CURVE_B":       c.B,
		"CURVE_4B":      new(big.Int).Lsh(c.B, 2),
		"ROOT_OF_UNITY": nonSquare.Exp(nonSquare, new(big.Int).Rsh(c.P, uint(c.twos())), c.P),
	}
}

const ladderLanes = 8

// kernel returns the kernel of a file in wgsl/curve.
func (c *Curve) kernel(t program.Target, name string) *program.Kernel {
	type key struct {
		program.Target
		name string
	}
	if k, ok := c.kernels.Load(key{t, name}); ok {
		return k.(*program.Kernel)
	}
	order := name == "sign" || name == "verify"
	f, group, files := c.Field(t, order), 64, []string{"runner/thread_per_item", "words/words", "curve/field", "curve/point"}
	switch name {
	case "sign", "verify":
		files[0], files[3] = "runner/thread_pooled", "curve/invert"
	case "affine":
		files[0] = "runner/thread_pooled"
		files = append(files, "curve/invert")
	case "window", "comb":
		files = append(files, "curve/digits")
		f.Compact = name == "window" && !t.Wide // its 24 products would overflow the instruction cache
	case "ladder7":
		files[0], group = "runner/lanes_workgroup", ladderLanes*(4-3*kernel.Flag(t.Software))
	}
	_, arithmetic := kernel.Products(t.Wide)
	k := kernel.Module{
		Name: fmt.Sprintf("%s-%s-%s", c.ShortName(), name, arithmetic), Group: group, Files: append(files, "curve/"+name),
		Constants: kernel.Constants{"BITS": c.BitSize, "LIMBS": f.Limbs(), "WIDTH": f.Width, "CELLS": cells(f),
			"MINUS_A": int(c.MinusA), "TWOS": c.twos(), "LANES": ladderLanes},
		Generate: func() (string, error) {
			if order {
				return f.Generate(nil)
			}
			return f.Generate(c.constants())
		},
	}.Kernel()
	c.kernels.Store(key{t, name}, k)
	return k
}

// ShortName returns the curve's name in lower case, without a hyphen.
func (c *Curve) ShortName() string { return strings.ToLower(strings.ReplaceAll(c.Name, "-", "")) }

// Variants lists the ways in which a method can multiply. With fixedBase, every point has a table.
func Variants(t program.Target, method string, fixedBase bool) ([]program.Variant, error) {
	variant := func(method string, upTo int) program.Variant {
		return program.Variant{Method: method, Name: method, UpTo: upTo}
	}
	switch {
	case method == program.Auto && (t.Software || fixedBase):
		return []program.Variant{variant(program.Window, 0)}, nil
	case method == program.Auto:
		ladder := variant(program.Ladder, 0)
		ladder.Trial = true // it has more products than the window, but less code and no table
		return []program.Variant{variant(program.Ladder7, 1024), variant(program.Window, 0), ladder}, nil
	case !slices.Contains(program.CurveMethods, method):
		return nil, fmt.Errorf("%w: %s is for exponentiation; curves have %s", program.ErrMethod, method, strings.Join(program.CurveMethods, ", "))
	}
	return []program.Variant{variant(method, 0)}, nil
}
