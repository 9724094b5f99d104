package modexp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Moduli is what the choice of a multiplier depends on.
type Moduli struct {
	Bits   int  // their size class. P224Bits is for that one prime
	Shared bool // all items have the same
}

// usualRNS is the fastest pair of base extensions.
const usualRNS = "rns-bajard-kawamura"

// Variants lists the ways in which a method can exponentiate. Each Plan is a *Multiplier.
func (s Moduli) Variants(t program.Target, method string) ([]program.Variant, error) {
	c := chooser{class: classFor(s.Bits), shared: s.Shared, target: t}
	switch {
	case method == program.Auto && t.Software:
		return c.serial()[:1], nil
	case method == program.Auto:
		return c.contenders(), nil
	case method == program.Serial:
		return c.serial(), nil
	case method == program.CIOS:
		return []program.Variant{variant(program.CIOS, cios(s.Bits))}, nil
	case method == program.Cooperative:
		return c.cooperative(), nil
	case !slices.Contains(program.ExpMethods, method):
		return nil, fmt.Errorf("%w: %s is for curves; exponentiation has %s", program.ErrMethod, method, strings.Join(program.ExpMethods, ", "))
	case s.Bits > rns.MaxBits:
		return nil, fmt.Errorf("%w: %s takes moduli of up to %d bits", program.ErrMethod, method, rns.MaxBits)
	case method == program.RNS:
		method = usualRNS
	}
	return []program.Variant{c.residues(method)}, nil
}

// Plain returns the variant that is presumed to suit a full GPU.
func (s Moduli) Plain(t program.Target) program.Variant {
	c := chooser{class: classFor(s.Bits), shared: s.Shared, target: t}
	contenders := c.contenders()
	return contenders[slices.IndexFunc(contenders, func(v program.Variant) bool {
		return v.UpTo == 0 && !v.Trial && !strings.HasPrefix(v.Method, program.RNS)
	})]
}

// Like returns the multiplier for these moduli that is most like v, a variant for smaller ones.
// Beyond the reach of RNS that is a cooperative one.
func (s Moduli) Like(t program.Target, method string, v program.Variant) *Multiplier {
	candidates, err := s.Variants(t, method)
	if err != nil {
		candidates, _ = s.Variants(t, program.Cooperative)
	}
	// Each likeness outweighs those after it.
	for _, differs := range []func(c program.Variant) bool{
		func(c program.Variant) bool { return c.Spare != v.Spare },
		func(c program.Variant) bool { return c.Trial != v.Trial },
		func(c program.Variant) bool { return (c.UpTo > 0) != (v.UpTo > 0) },
		func(c program.Variant) bool { return c.Method != v.Method },
	} {
		if alike := slices.DeleteFunc(slices.Clone(candidates), differs); len(alike) > 0 {
			candidates = alike
		}
	}
	return candidates[0].Plan.(*Multiplier)
}

func variant(method string, m *Multiplier) program.Variant {
	return program.Variant{Method: method, Name: m.Name, Plan: m}
}

// chooser makes the variants for one class on one target.
type chooser struct {
	*class
	shared bool
	target program.Target
}

// contenders lists what wins at some batch size, from the smallest batches up.
func (c chooser) contenders() (list []program.Variant) {
	if c.bits <= rns.MaxBits {
		residues := c.residues(usualRNS)
		residues.UpTo = c.rnsUpTo
		list = append(list, residues)
	}
	switch {
	case c.bits <= serialContends && (c.target.Wide || c.bits <= shadowsInRegisters):
		list = append(list, c.serial()...)
	case c.floatsFitOneThread():
		list = append(list, c.serialFloats())
	}
	if c.bits >= serialContends {
		list = append(list, c.cooperative()...)
	}
	return list
}

func (c chooser) residues(method string) program.Variant {
	first, second, _ := strings.Cut(strings.TrimPrefix(method, "rns-"), "-")
	return variant(method, inResidues(c.target, c.bits, first, second))
}

func (c chooser) serial() []program.Variant {
	inRegisters := portableInRegisters
	if c.target.Wide {
		inRegisters = wideInRegisters
	}
	switch {
	case c.bits == P224Bits:
		return []program.Variant{variant(program.Serial, special(c.target))}
	case c.bits > inRegisters:
		return []program.Variant{variant(program.Serial, inLoops(c.target, c.bits))}
	}
	list := []program.Variant{variant(program.Serial, InRegisters(c.target, c.usual(1), Alone, c.window))}
	if c.floatsFitOneThread() {
		list = append(list, c.serialFloats())
	}
	return list
}

func (c chooser) cooperative() (list []program.Variant) {
	t, lanes, exchange := c.target, lanes{c.portable, c.portable}, ByWorkgroup
	if t.Wide {
		lanes = c.wide
	}
	if t.Subgroups {
		exchange = ByShuffle
	}
	window := c.window
	if !t.Wide && c.bits == 2048 { // a portable lane's entries are short, so a wider window pays sooner
		window++
	}
	usual := func(lanes int, exchange Exchange) program.Variant {
		return variant(program.Cooperative, InRegisters(t, c.usual(lanes), exchange, window))
	}

	if lanes.many != lanes.few && !t.Software {
		many := usual(lanes.many, exchange)
		many.UpTo = c.manyUpTo
		list = append(list, many)
	}
	list = append(list, usual(lanes.few, exchange))
	if c.floatLanes > 0 && t.Subgroups && c.mayTryFloats() {
		list = append(list, c.floats(program.Cooperative, c.floatLanes, ByShuffle))
	}
	if t.Subgroups { // the adapter's subgroups may be too narrow
		spare := usual(lanes.few, ByWorkgroup)
		spare.Spare = true
		list = append(list, spare)
	}
	return list
}

// fewestLimbs returns the arithmetic's layout with the fewest limbs, but for its loops.
func (c chooser) fewestLimbs(lanes int) limb.Layout {
	if !c.target.Wide && (lanes > 1 || c.bits <= shadowsInRegisters) {
		return limb.Layout{Bits: c.bits, Unit: limb.F32, Width: limb.ShadowWidth, Lanes: lanes}
	}
	unit := integerUnitOf(c.target)
	l := limb.Layout{Bits: c.bits, Unit: unit.Unit, Width: unit.widest, Lanes: lanes}
	// A bit less in each limb needs fewer carries, and is free if the limbs are no more for it.
	narrower := l
	if narrower.Width--; narrower.Limbs() == l.Limbs() {
		return narrower
	}
	return l
}

// usual returns the layout that needs no fast doubles.
func (c chooser) usual(lanes int) limb.Layout {
	const longestStraight = 40 // limbs; more would overflow the instruction cache
	l, narrower := c.fewestLimbs(lanes), integerUnitOf(c.target).widest-1
	l.SquareSegments, l.MultiplySegments = 1, 1
	switch {
	case !c.target.Software && l.Limbs() <= longestStraight:
		l.SquareSegments, l.MultiplySegments = l.Limbs(), l.Limbs()
	case l.Unit == limb.F32: // its columns take no carries, so one row in a loop will do
	case lanes == 1 && c.target.Software: // rows in a loop do better with rarer carries
		l.Width, l.Unroll = narrower, 1
	case lanes == 1: // and on a GPU, with most of a true squaring's saving
		l.Width, l.SquareSegments, l.Unroll = narrower, 4, 2
	}
	return l
}

// A software adapter has no fast doubles, and takes no trials.
func (c chooser) mayTryFloats() bool { return c.target.Float64 && !c.target.Software }

func (c chooser) floatsFitOneThread() bool {
	if c.shared {
		return c.mayTryFloats() && c.bits <= sharedFloatsInRegisters
	}
	return c.mayTryFloats() && c.bits <= floatsInRegisters
}

func (c chooser) serialFloats() program.Variant { return c.floats(program.Serial, 1, Alone) }

// floats returns a variant on 64-bit floats. Most GPUs have few of those, so it is a trial.
func (c chooser) floats(method string, lanes int, exchange Exchange) program.Variant {
	const lightThread = 14 // limbs
	l := limb.Layout{Bits: c.bits, Unit: limb.F64, Width: limb.FloatWidth, Lanes: lanes, Shared: c.shared && lanes == 1}
	// Only the square is straight code, so that both products stay in the instruction cache.
	l.SquareSegments, l.MultiplySegments, l.Unroll = l.Limbs(), 1, 2
	if l.Limbs()%2 == 1 { // 7 or 21
		l.Unroll = 3
	}
	window := c.window
	if l.Limbs() > lightThread && lanes <= 2 {
		window = 3 // few threads fit, and they cannot hide the wait for a larger table
	}
	v := variant(method, InRegisters(c.target, l, exchange, window))
	v.Trial, v.Race = true, c.floatRace()
	return v
}
