package modexp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// classes are the sizes, in bits, that kernels are compiled for.
var classes = []int{256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192}

// MaxBits is the largest modulus.
const MaxBits = 8192

// Class returns the size class of a modulus of n bytes, up to MaxBits.
func Class(n int) int {
	at, _ := slices.BinarySearch(classes, 8*n)
	return classes[at]
}

// Shape is what the choice of a multiplier depends on.
type Shape struct {
	Bits   int  // the size class
	Shared bool // all items have one modulus
	P224   bool // and that is P224
}

// Variants lists the ways in which a method can exponentiate. Each Plan is a *Multiplier.
func (s Shape) Variants(t program.Target, method string) ([]program.Variant, error) {
	switch {
	case method == program.Auto && t.Software:
		return s.serial(t)[:1], nil
	case method == program.Auto:
		return s.contenders(t), nil
	case method == program.Serial:
		return s.serial(t), nil
	case method == program.CIOS:
		return []program.Variant{variant(program.CIOS, cios(s.Bits))}, nil
	case method == program.Cooperative:
		return s.cooperative(t), nil
	case !slices.Contains(program.ExpMethods, method):
		return nil, fmt.Errorf("%w: %s is for curves; exponentiation has %s", program.ErrMethod, method, strings.Join(program.ExpMethods, ", "))
	case s.Bits > rns.MaxBits:
		return nil, fmt.Errorf("%w: %s takes moduli of up to %d bits", program.ErrMethod, method, rns.MaxBits)
	case method == program.RNS:
		method = "rns-bajard-kawamura"
	}
	return []program.Variant{s.residues(t, method)}, nil
}

// Like returns the multiplier of this shape that is most like v, a variant of a smaller one.
// Beyond the reach of RNS that is a cooperative one.
func (s Shape) Like(t program.Target, method string, v program.Variant) *Multiplier {
	list, err := s.Variants(t, method)
	if err != nil {
		list = s.cooperative(t)
	}
	likeness := func(c program.Variant) int {
		score := 0
		for _, same := range []bool{c.Spare == v.Spare, c.Trial == v.Trial, (c.UpTo > 0) == (v.UpTo > 0), c.Method == v.Method} {
			score = 2*score + kernel.Flag(same)
		}
		return score
	}
	return slices.MaxFunc(list, func(a, b program.Variant) int { return likeness(a) - likeness(b) }).Plan.(*Multiplier)
}

func variant(method string, m *Multiplier) program.Variant {
	return program.Variant{Method: method, Name: m.Name, Plan: m}
}

func (s Shape) residues(t program.Target, method string) program.Variant {
	names := strings.Split(method, "-")
	return variant(method, inResidues(t, s.Bits, names[1], names[2]))
}

// contenders lists what wins at some batch size, from the smallest batches up.
func (s Shape) contenders(t program.Target) (list []program.Variant) {
	if s.Bits <= rns.MaxBits {
		list = append(list, s.residues(t, "rns-bajard-kawamura"))
		list[0].UpTo = min(4096, 3<<29/(s.Bits*s.Bits))
	}
	if s.Bits <= 512 {
		list = append(list, s.serial(t)...)
	}
	if s.Bits > 512 && s.floatsFitOneLane() && t.Float64 {
		list = append(list, s.floats(t, 1))
	}
	if s.Bits >= 512 {
		list = append(list, s.cooperative(t)...)
	}
	return list
}

// window returns the window for a secret exponent. Reading the whole table is memory traffic
// that grows with the size, and a multiplication grows with its square.
func (s Shape) window() int { return 3 + kernel.Flag(s.Bits > 512) + kernel.Flag(s.Bits > 2048) }

// integers returns the integer layout with the fewest limbs. Of the widths that give that
// number it takes the narrowest, which needs the fewest carries. A GPU gets straight code.
func (s Shape) integers(t program.Target, lanes int) limb.Layout {
	l := limb.Layout{Bits: s.Bits, Unit: integerUnit(t), Width: 14 + 15*kernel.Flag(t.Wide), Lanes: lanes, SquareSegments: 1, MultiplySegments: 1}
	l.Width = max(l.Width-1, (s.Bits+2+lanes*l.Limbs()-1)/(lanes*l.Limbs()))
	switch {
	case !t.Software && l.Limbs() <= 40:
		l.SquareSegments, l.MultiplySegments = l.Limbs(), l.Limbs()
	case lanes == 1: // rows in a loop do better with rarer carries
		l.Width = 13 + 15*kernel.Flag(t.Wide)
		l.SquareSegments, l.Unroll = 1+3*kernel.Flag(!t.Software), 1+kernel.Flag(!t.Software)
	}
	return l
}

// floatsFitOneLane reports whether a thread has the registers for a whole number in float limbs.
// A shared modulus takes none.
func (s Shape) floatsFitOneLane() bool { return s.Bits <= 768+256*kernel.Flag(s.Shared) }

// floats returns a variant on 64-bit floats. Most GPUs have few of those, so it is a trial. Only
// the square is straight code, so that both products stay in the instruction cache.
func (s Shape) floats(t program.Target, lanes int) program.Variant {
	l := limb.Layout{Bits: s.Bits, Unit: limb.F64, Width: limb.FloatWidth, Lanes: lanes, MultiplySegments: 1, Shared: s.Shared && lanes == 1}
	l.SquareSegments, l.Unroll = l.Limbs(), 2+l.Limbs()%2
	method, window := program.Cooperative, s.window()
	if lanes == 1 {
		method = program.Serial
	}
	if l.Limbs() > 14 && lanes <= 2 {
		window = 3 // few threads fit, and they cannot hide the wait for a larger table
	}
	v := variant(method, InRegisters(t, l, true, window))
	v.Trial = true
	return v
}

func (s Shape) serial(t program.Target) []program.Variant {
	switch {
	case s.P224:
		return []program.Variant{variant(program.Serial, special(t))}
	case s.Bits > 1024+512*kernel.Flag(t.Wide): // a number, the columns and the modulus overflow the registers
		return []program.Variant{variant(program.Serial, inLoops(t, s.Bits))}
	}
	list := []program.Variant{variant(program.Serial, InRegisters(t, s.integers(t, 1), false, s.window()))}
	if t.Float64 && !t.Software && s.floatsFitOneLane() {
		list = append(list, s.floats(t, 1))
	}
	return list
}

// lanesFor returns the fewest lanes, a power of two from 2 to 32, that hold at most bits each.
func (s Shape) lanesFor(bits int) int {
	lanes := 2
	for lanes < 32 && lanes*bits < s.Bits {
		lanes *= 2
	}
	return lanes
}

// cooperative has about 18 limbs in a lane for throughput, and half as many for batches that
// would leave the GPU partly idle.
func (s Shape) cooperative(t program.Target) []program.Variant {
	integers := func(lanes int, shuffle bool) program.Variant {
		return variant(program.Cooperative, InRegisters(t, s.integers(t, lanes), shuffle, s.window()))
	}
	perLane := 256 << kernel.Flag(t.Wide)
	few, many := s.lanesFor(perLane), s.lanesFor(perLane/2)
	list := []program.Variant{integers(few, t.Subgroups)}
	if many != few && !t.Software {
		list = slices.Insert(list, 0, integers(many, t.Subgroups))
		list[0].UpTo = 1 << 23 / s.Bits
	}
	if t.Subgroups && t.Float64 && !t.Software && s.Bits >= 1024 {
		list = append(list, s.floats(t, s.lanesFor(768)))
	}
	if t.Subgroups { // the adapter's subgroups may be too narrow
		list = append(list, integers(few, false))
		list[len(list)-1].Spare = true
	}
	return list
}
