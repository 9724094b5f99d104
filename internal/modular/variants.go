package modular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/job"
	"github.com/pkgpu/pkgpu/internal/limb"
	"github.com/pkgpu/pkgpu/internal/rns"
	"github.com/pkgpu/pkgpu/internal/shader"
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
	P224   bool // and it is P224
}

// Variants lists the ways in which a method can exponentiate. Each Plan is a *Multiplier.
func (s Shape) Variants(t job.Target, method string) ([]job.Variant, error) {
	var list []job.Variant
	switch {
	case method == job.Auto && t.Software:
		return s.serial(t)[:1], nil
	case method == job.Auto:
		if s.Bits <= rns.MaxBits {
			list = append(list, s.residues(t, "rns-bajard-kawamura"))
			list[0].UpTo = 1 << 20 / s.Bits
		}
		if s.fitsRegisters(t) {
			list = append(list, s.serial(t)...)
		}
		return append(list, s.cooperative(t)...), nil
	case method == job.Serial:
		return s.serial(t), nil
	case method == job.CIOS:
		return []job.Variant{variant(job.CIOS, cios(s.Bits))}, nil
	case method == job.Cooperative:
		return s.cooperative(t), nil
	case !slices.Contains(job.ExpMethods, method):
		return nil, fmt.Errorf("%w: %s is for curves; exponentiation has %s", job.ErrMethod, method, strings.Join(job.ExpMethods, ", "))
	case s.Bits > rns.MaxBits:
		return nil, fmt.Errorf("%w: %s takes moduli of up to %d bits", job.ErrMethod, method, rns.MaxBits)
	case method == job.RNS:
		method = "rns-bajard-kawamura"
	}
	return []job.Variant{s.residues(t, method)}, nil
}

// Like returns the multiplier of this shape that is most like v, a variant of a smaller one.
// Beyond the reach of RNS that is a cooperative one.
func (s Shape) Like(t job.Target, method string, v job.Variant) *Multiplier {
	list, err := s.Variants(t, method)
	if err != nil {
		list = s.cooperative(t)
	}
	likeness := func(c job.Variant) int {
		score := 0
		for _, same := range []bool{c.Spare == v.Spare, c.Trial == v.Trial, (c.UpTo > 0) == (v.UpTo > 0), c.Method == v.Method} {
			score = 2*score + shader.Flag(same)
		}
		return score
	}
	return slices.MaxFunc(list, func(a, b job.Variant) int { return likeness(a) - likeness(b) }).Plan.(*Multiplier)
}

func variant(method string, m *Multiplier) job.Variant {
	return job.Variant{Method: method, Name: m.Name, Plan: m}
}

func (s Shape) residues(t job.Target, method string) job.Variant {
	names := strings.Split(method, "-")
	return variant(method, inResidues(t, s.Bits, names[1], names[2]))
}

// fitsRegisters reports whether one thread can keep a number, the columns and the modulus in
// 255 registers.
func (s Shape) fitsRegisters(t job.Target) bool {
	if t.Wide {
		return s.Bits <= 1536
	}
	return s.Bits <= 1024
}

// integers returns the integer layout with the fewest limbs. Of the widths that give that
// number it takes the narrowest, which needs the fewest carries.
func (s Shape) integers(t job.Target, lanes int) limb.Layout {
	l := limb.Layout{Bits: s.Bits, Unit: integerUnit(t), Width: 14, Lanes: lanes, SquareSegments: 1, MultiplySegments: 1}
	if t.Wide {
		l.Width = 30
	}
	l.Width = max(l.Width-2, (s.Bits+2+lanes*l.Limbs()-1)/(lanes*l.Limbs()))
	if !t.Software {
		l.SquareSegments = 4
	}
	return l
}

func (s Shape) floats(t job.Target, lanes int) job.Variant {
	l := limb.Layout{Bits: s.Bits, Unit: limb.F64, Width: limb.FloatWidth, Lanes: lanes, MultiplySegments: 1}
	l.SquareSegments = l.Limbs()
	v := variant(job.Cooperative, InRegisters(t, l, true))
	if v.Trial = true; lanes == 1 {
		v.Method = job.Serial
	}
	return v
}

func (s Shape) serial(t job.Target) []job.Variant {
	switch {
	case s.P224:
		return []job.Variant{variant(job.Serial, special(t))}
	case !s.fitsRegisters(t):
		return []job.Variant{variant(job.Serial, inLoops(t, s.Bits))}
	}
	l := s.integers(t, 1)
	l.Uniform = s.Shared && !t.Wide && !t.Software && s.Bits > 512
	list := []job.Variant{variant(job.Serial, InRegisters(t, l, false))}
	if t.Float64 && !t.Software {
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

func (s Shape) cooperative(t job.Target) []job.Variant {
	integers := func(lanes int, shuffle bool) job.Variant {
		return variant(job.Cooperative, InRegisters(t, s.integers(t, lanes), shuffle))
	}
	few, many := s.lanesFor(512), s.lanesFor(128)
	if t.Wide {
		few = s.lanesFor(1024)
	}
	if t.Software {
		few = max(4, s.lanesFor(256))
		many = few
	}
	list := []job.Variant{integers(many, t.Subgroups)}
	if many != few {
		list[0].UpTo = 1 << 22 / s.Bits
		list = append(list, integers(few, t.Subgroups))
	}
	if t.Subgroups && t.Float64 && !t.Software {
		list = append(list, s.floats(t, few))
	}
	if t.Subgroups { // the adapter's subgroups may be too narrow
		list = append(list, integers(few, false))
		list[len(list)-1].Spare = true
	}
	return list
}
