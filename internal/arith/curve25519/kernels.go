package curve25519

import (
	"errors"
	"math/big"
	"sync"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// kernels holds the kernels for one target, each named for its file in wgsl/curve25519.
type kernels struct {
	base, scalars limb.Field
	err           error

	ladder, toMontgomery, affineU                           *kernel.Kernel
	decode, window, comb, join, encode, confirm, smallOrder *kernel.Kernel
	reduce, respond, sha512                                 *kernel.Kernel
}

var clampKernel = kernel.New(kernel.Recipe{Name: "25519-clamp", File: "curve25519/clamp"})

// coordinateElements and scalarElements return the field elements that the shaders name.
func coordinateElements() map[string]*big.Int {
	return map[string]*big.Int{
		"A24":               big.NewInt(a24),
		"CURVE_D":           edwardsD,
		"CURVE_2D":          new(big.Int).Lsh(edwardsD, 1),
		"ONE_HALF":          fraction(1, 2),
		"ROOT_OF_MINUS_ONE": new(big.Int).Exp(big.NewInt(2), new(big.Int).Rsh(prime, 2), prime), // 2^((p-1)/4)
	}
}

func scalarElements() map[string]*big.Int {
	return map[string]*big.Int{"PIECE_WEIGHT": powerOfTwo(32 * kernel.Constant("curve25519/scalar", "PIECE_WORDS"))}
}

var kernelsByTarget sync.Map

func kernelsFor(t program.Target) *kernels {
	if known, ok := kernelsByTarget.Load(t); ok {
		return known.(*kernels)
	}
	base, baseErr := ec.FieldFor(t, prime)
	scalars, scalarsErr := ec.FieldFor(t, order)
	k := &kernels{base: base, scalars: scalars, err: errors.Join(baseErr, scalarsErr)}

	recipe := func(name string) kernel.Recipe {
		return kernel.Recipe{Name: "25519-" + name + "-" + t.Arithmetic(), File: "curve25519/" + name}
	}
	overField := func(name string, f limb.Field, elements func() map[string]*big.Int) kernel.Recipe {
		r := recipe(name)
		return ec.FieldRecipe(r.Name, r.File, f, elements)
	}
	onPoints := func(name string, f limb.Field) *kernel.Kernel {
		return kernel.New(overField(name, f, coordinateElements))
	}
	onTable := func(name string, f limb.Field) *kernel.Kernel {
		r := overField(name, f, coordinateElements)
		r.Constants["TERM_CELLS"] = termCells(f)
		return kernel.New(r)
	}

	compact, once, pooled := ec.Forms(t, base)
	_, scalars, _ = ec.Forms(t, scalars)
	k.ladder, k.comb, k.window = onPoints("ladder", base), onTable("comb", base), onPoints("window", compact)
	k.decode, k.encode, k.affineU = onPoints("decode", compact), onPoints("encode", pooled), onPoints("affine_u", pooled)
	k.toMontgomery, k.join, k.smallOrder = onPoints("to_montgomery", once), onPoints("join", once), onPoints("small_order", once)
	k.confirm = onTable("confirm", once)
	k.reduce = kernel.New(overField("reduce", scalars, scalarElements))
	k.respond = kernel.New(overField("respond", scalars, scalarElements))

	sha512 := recipe("sha512")
	sha512.Choices = kernel.Choices{"product": words.ProductFile(t)}
	k.sha512 = kernel.New(sha512)
	kernelsByTarget.Store(t, k)
	return k
}

// Builder adds arithmetic on Curve25519 to a program.
type Builder struct {
	*words.Builder
	field   ec.FieldSteps
	kernels *kernels
}

// NewBuilder starts a program.
func NewBuilder(t program.Target) *Builder {
	b := &Builder{Builder: words.NewBuilder(t), kernels: kernelsFor(t)}
	b.field = ec.NewFieldSteps(b.Builder, b.kernels.base)
	b.Refuse(b.kernels.err)
	return b
}
