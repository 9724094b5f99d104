package ec

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// limbChoice is how a unit cuts a curve's numbers.
type limbChoice struct {
	// The widest signed limbs that no column or sum overflows with. An order has no zero digits,
	// so on U64 its sums need a nail more.
	fieldWidth, orderWidth int
	// mostUnrolled is the most limbs for which products are straight code. A point formula has
	// some 20 products, and longer ones are too slow to compile.
	mostUnrolled int
}

var limbChoices = map[limb.Unit]limbChoice{
	limb.U64: {fieldWidth: 29, orderWidth: 28, mostUnrolled: 14},
	limb.F32: {fieldWidth: limb.ShadowWidth, orderWidth: limb.ShadowWidth, mostUnrolled: 12},
	limb.U32: {fieldWidth: 13, orderWidth: 13},
}

// unitFor returns the unit for a prime. A point addition holds some ten elements at once, and a thread
// has 256 registers at best. Past 384 bits, that leaves none for a shadow.
func unitFor(t program.Target, prime *big.Int) limb.Unit {
	const mostShadowedBits = 384
	switch {
	case t.Wide:
		return limb.U64
	case prime.BitLen() <= mostShadowedBits:
		return limb.F32
	}
	return limb.U32
}

// BaseField returns the limbs for coordinates.
func (c *Curve) BaseField(t program.Target) limb.Field {
	f := fieldOf(t, c.P, limbChoices[unitFor(t, c.P)].fieldWidth)
	if f.Unit == limb.F32 && c.BitSize == 224 { // so few columns have room for a bit more, which saves a limb
		f.Width++
	}
	return f
}

// ScalarField returns the limbs for numbers modulo the order.
func (c *Curve) ScalarField(t program.Target) limb.Field {
	return fieldOf(t, c.N, limbChoices[unitFor(t, c.N)].orderWidth)
}

func fieldOf(t program.Target, prime *big.Int, width int) limb.Field {
	f := limb.Field{Prime: prime, Unit: unitFor(t, prime), Width: width}
	for f.TopBits() < 1 {
		f.Width--
	}
	f.Unrolled = !t.Software && f.Limbs() <= limbChoices[f.Unit].mostUnrolled
	return f
}

// Forms returns a field with shorter code: for long loops, for a step that has none, and for a pooled one.
//
// In the portable arithmetic a straight product is some 400 statements, and the time that Direct3D's FXC
// takes grows faster than the square of a kernel's length. So only the loops of scalar multiplications
// have straight multiplications, and a power, which is mostly squares, keeps those straight.
func Forms(t program.Target, f limb.Field) (compact, once, pooled limb.Field) {
	if t.Wide || t.Software {
		return f, f, f
	}
	compact, once, pooled = f, f, f
	compact.Compact = f.Unrolled
	once.Unrolled = false
	pooled.Unrolled, pooled.Compact = false, f.Unit == limb.F32
	return compact, once, pooled
}

// twos returns the number of times that 2 divides p - 1.
func (c *Curve) twos() int { return int(new(big.Int).Sub(c.P, big.NewInt(1)).TrailingZeroBits()) }

// elements returns the field elements that the shaders name.
func (c *Curve) elements() map[string]*big.Int {
	nonSquare := big.NewInt(2)
	for big.Jacobi(nonSquare, c.P) != -1 {
		nonSquare.Add(nonSquare, big.NewInt(1))
	}
	odd := new(big.Int).Rsh(c.P, uint(c.twos())) // p - 1 = 2^twos · odd
	elements := map[string]*big.Int{
		"CURVE_A":       big.NewInt(-c.MinusA),
		"CURVE_B":       c.B,
		"CURVE_4B":      new(big.Int).Lsh(c.B, 2),
		"ROOT_OF_UNITY": nonSquare.Exp(nonSquare, odd, c.P), // of order 2^twos
		"BETA":          big.NewInt(1),
	}
	if c.endomorphism != nil {
		elements["BETA"] = c.endomorphism.beta
	}
	return elements
}

var ladderLanes = kernel.Constant("curve/ladder7", "LANES")

// kernels holds a curve's kernels for one target, each named for its file in wgsl/curve.
type kernels struct {
	base, scalars limb.Field

	decompress, decode, tabulate, window, comb, jacobian, ladder, ladder7, recover, join, affine *kernel.Kernel
	sign, verify, schnorr                                                                        *kernel.Kernel
	// Only for a curve with an endomorphism.
	split, endomorphism *kernel.Kernel
}

func (c *Curve) kernels(t program.Target) *kernels {
	if known, ok := c.kernelsByTarget.Load(t); ok {
		return known.(*kernels)
	}
	k := &kernels{base: c.BaseField(t), scalars: c.ScalarField(t)}
	overField := func(name string, f limb.Field, elements func() map[string]*big.Int) kernel.Recipe {
		return FieldRecipe(fmt.Sprintf("%s-%s-%s", c.ShortName(), name, t.Arithmetic()), "curve/"+name, f, elements)
	}
	onScalars := func(name string, f limb.Field) kernel.Recipe {
		return overField(name, f, func() map[string]*big.Int { return nil })
	}
	onPoints := func(name string, f limb.Field) kernel.Recipe {
		r := overField(name, f, c.elements)
		r.Constants["MINUS_A"] = int(c.MinusA)
		return r
	}

	compact, once, pooled := Forms(t, k.base)
	_, onceScalars, pooledScalars := Forms(t, k.scalars)
	tabulate := onPoints("tabulate", pooled)
	tabulate.Constants["HAS_ENDOMORPHISM"] = kernel.Bool(c.endomorphism != nil)
	comb := onPoints("comb", k.base)
	comb.Constants["ENTRY_CELLS"] = entryCells(k.base)
	decompress := onPoints("decompress", compact)
	decompress.Constants["TWOS"] = c.twos()
	ladder7 := onPoints("ladder7", k.base)
	ladder7.Group = 4 * ladderLanes // one of a GPU's subgroups
	if t.Software {
		ladder7.Group = ladderLanes // idle items work on padding
	}

	k.decompress, k.decode = kernel.New(decompress), kernel.New(onPoints("decode", once))
	k.tabulate = kernel.New(tabulate)
	k.window = kernel.New(onPoints("window", compact)) // its 19 products would overflow the instruction cache
	k.comb = kernel.New(comb)
	k.jacobian = kernel.New(onPoints("jacobian", k.base))
	k.ladder, k.ladder7 = kernel.New(onPoints("ladder", k.base)), kernel.New(ladder7)
	k.recover = kernel.New(onPoints("recover", once))
	k.join, k.affine = kernel.New(onPoints("join", once)), kernel.New(onPoints("affine", pooled))
	k.sign, k.verify = kernel.New(onScalars("sign", pooledScalars)), kernel.New(onScalars("verify", pooledScalars))
	k.schnorr = kernel.New(onScalars("schnorr", onceScalars))
	k.endomorphism = kernel.New(onPoints("endomorphism", compact))
	k.split = kernel.New(kernel.Recipe{Name: "split-" + t.Arithmetic(), File: "curve/split", Choices: kernel.Choices{"product": words.ProductFile(t)}})
	c.kernelsByTarget.Store(t, k)
	return k
}

// ShortName returns the curve's name in lower case, without a hyphen.
func (c *Curve) ShortName() string { return strings.ToLower(strings.ReplaceAll(c.Name, "-", "")) }

// Variants lists the ways in which a method can multiply points that differ from item to item.
func Variants(t program.Target, method string) ([]program.Variant, error) {
	if method != program.Auto || t.Software {
		return FixedPointVariants(method)
	}
	return []program.Variant{
		{Method: program.Ladder7, Name: program.Ladder7, UpTo: 1024}, // the quickest, until it fills the GPU
		{Method: program.Window, Name: program.Window},
		{Method: program.Ladder, Name: program.Ladder, Trial: true}, // more products, but less code and no table
	}, nil
}

// FixedPointVariants is Variants where every point has a table, with which the window always wins.
func FixedPointVariants(method string) ([]program.Variant, error) {
	if method == program.Auto {
		method = program.Window
	}
	if !slices.Contains(program.CurveMethods, method) {
		return nil, fmt.Errorf("%w: %s is for exponentiation; curves have %s", program.ErrMethod, method, strings.Join(program.CurveMethods, ", "))
	}
	return []program.Variant{{Method: method, Name: method}}, nil
}
