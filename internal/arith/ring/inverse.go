package ring

import "github.com/pkgpu/pkgpu/internal/run/kernel"

// Inversion by the division steps of Bernstein and Yang, "Fast constant-time gcd computation and
// modular inversion". For an odd f, a step takes (δ, f, g) to
//
//	(1 - δ, g, (g - f)/2)             if δ > 0 and g is odd,
//	(1 + δ, f, (g + (g mod 2)·f)/2)   otherwise.
//
// From (δ, m, x) that ends with g = 0 and f = ±gcd(m, x). Alongside, d·x = f and e·x = g mod m.

// stepsAtOnce steps depend only on that many low bits of f and g. It is also the width of a limb.
const (
	stepsAtOnce = 30
	limbMask    = 1<<stepsAtOnce - 1
)

// signed is a number in limbs, least significant first. All are in 0..2^30-1 but the top one, which
// has the sign.
type signed []int64

// transition is what stepsAtOnce steps do: 2^30·f' = u·f + v·g, and 2^30·g' = q·f + r·g.
// Both |u| + |v| and |q| + |r| are at most 2^30.
type transition struct{ u, v, q, r int64 }

// plan is a first δ, which is kept doubled, and the rounds of stepsAtOnce steps that then reach g = 0.
type plan struct {
	delta  int64
	rounds int
}

// planForAny is for any f and g of a length: δ = 1, and the paper's theorem 11.2.
func planForAny(bits int) plan { return plan{2, roundsFor((49*bits + 80) / 17)} }

// The shaders start from δ = 1/2, and state the bound that goes with it.
var (
	firstDelta   = int64(kernel.Constant("words/division_steps", "FIRST_DELTA"))
	stepsForBits = kernel.Constant("words/division_steps", "STEPS_FOR_BITS")
	bitsForSteps = kernel.Constant("words/division_steps", "BITS_FOR_STEPS")
)

// planForReduced is the shaders' plan. It is for 0 <= g <= f, and a fifth shorter.
func planForReduced(bits int) plan {
	return plan{firstDelta, roundsFor(bits*stepsForBits/bitsForSteps + 1)}
}

func roundsFor(steps int) int { return (steps + stepsAtOnce - 1) / stepsAtOnce }

// oddGCD returns gcd(x, y) for an odd x. All three have one length, and the time depends on that alone.
func oddGCD(x, y words) words {
	bits := wordBits * len(x)
	limbs := bits/stepsAtOnce + 2
	f, g := toSigned(x, limbs), toSigned(y, limbs)
	defer func() { clear(f); clear(g) }()

	p := planForAny(bits)
	for range p.rounds {
		var t transition
		t, p.delta = divisionSteps(p.delta, f[0], g[0])
		t.apply(f, g)
	}
	f.scale(f[limbs-1]>>63|1, g, 0) // |f|
	return f.words()[:len(x)]
}

// oddInverse returns a number that is 1/x modulo an odd m, for x < m, if there is one. It uses x up.
func oddInverse(x words, m *divisor) (words, bool) {
	defer clear(x)
	// A round adds less than m to the size of d and e, so one more limb holds them for any length in use.
	limbs := m.bits()/stepsAtOnce + 2
	modulus, inverse := toSigned(m.value, limbs), -int64(wordInverse(m.value[0])&limbMask)
	f, g := toSigned(m.value, limbs), toSigned(x, limbs)
	d, e := make(signed, limbs), toSigned(words{1}, limbs)
	defer func() { clear(f); clear(g); clear(d); clear(e) }()

	p := planForReduced(m.bits())
	for range p.rounds {
		var t transition
		t, p.delta = divisionSteps(p.delta, f[0], g[0])
		t.apply(f, g)
		t.applyModulo(d, e, modulus, inverse)
	}

	// Now f = ±1 if x has an inverse. Then that is ±d, and (rounds + 1)·m more is not negative.
	sign := f[limbs-1]>>63 | 1
	f.scale(sign, modulus, 0)
	d.scale(sign, modulus, int64(p.rounds+1))
	wrong := (f[0] ^ 1) | g[0]
	for i := 1; i < limbs; i++ {
		wrong |= f[i] | g[i]
	}
	return d.words(), wrong == 0
}

// divisionSteps takes stepsAtOnce steps on the low limbs of f and g. Its δ is doubled.
func divisionSteps(delta, f, g int64) (transition, int64) {
	u, v, q, r := int64(1), int64(0), int64(0), int64(1)
	for range stepsAtOnce {
		odd := -(g & 1)
		swap := odd & (-delta >> 63)
		// g += f if g is odd, or g -= f for a swap.
		g += ((f ^ swap) - swap) & odd
		q += ((u ^ swap) - swap) & odd
		r += ((v ^ swap) - swap) & odd
		// For a swap, f becomes f + (g - f), the old g.
		f += g & swap
		u += q & swap
		v += r & swap
		delta = 2 + ((delta ^ swap) - swap)
		// Halving g is doubling f's row, as both rows are scaled by 2 for each step.
		g >>= 1
		u <<= 1
		v <<= 1
	}
	return transition{u, v, q, r}, delta
}

// apply sets f and g to f' and g'. The division is exact, and no sum reaches 2^61.
func (t transition) apply(f, g signed) {
	g = g[:len(f)]
	carryF := (t.u*f[0] + t.v*g[0]) >> stepsAtOnce
	carryG := (t.q*f[0] + t.r*g[0]) >> stepsAtOnce
	for i := 1; i < len(f); i++ {
		carryF += t.u*f[i] + t.v*g[i]
		carryG += t.q*f[i] + t.r*g[i]
		f[i-1], carryF = carryF&limbMask, carryF>>stepsAtOnce
		g[i-1], carryG = carryG&limbMask, carryG>>stepsAtOnce
	}
	f[len(f)-1], g[len(g)-1] = carryF, carryG
}

// applyModulo is apply for d and e. It adds the multiple of m, below 2^30·m, that makes each
// division exact. `inverse` is -1/m mod 2^30. No sum reaches 2^62.
func (t transition) applyModulo(d, e, m signed, inverse int64) {
	e, m = e[:len(d)], m[:len(d)]
	carryD := t.u*d[0] + t.v*e[0]
	carryE := t.q*d[0] + t.r*e[0]
	timesD, timesE := carryD*inverse&limbMask, carryE*inverse&limbMask
	carryD = (carryD + timesD*m[0]) >> stepsAtOnce
	carryE = (carryE + timesE*m[0]) >> stepsAtOnce
	for i := 1; i < len(d); i++ {
		carryD += t.u*d[i] + t.v*e[i] + timesD*m[i]
		carryE += t.q*d[i] + t.r*e[i] + timesE*m[i]
		d[i-1], carryD = carryD&limbMask, carryD>>stepsAtOnce
		e[i-1], carryE = carryE&limbMask, carryE>>stepsAtOnce
	}
	d[len(d)-1], e[len(e)-1] = carryD, carryE
}

// scale sets x = a·x + b·y, which must not be negative.
func (x signed) scale(a int64, y signed, b int64) {
	var carry int64
	for i := range x {
		carry += a*x[i] + b*y[i]
		x[i], carry = carry&limbMask, carry>>stepsAtOnce
	}
}

func toSigned(x words, limbs int) signed {
	x = x.resized(wordsFor(limbs*stepsAtOnce) + 1)
	defer clear(x)
	z := make(signed, limbs)
	for i := range z {
		word, shift := i*stepsAtOnce/wordBits, i*stepsAtOnce%wordBits
		z[i] = int64((x[word]>>shift | x[word+1]<<(wordBits-shift)) & limbMask)
	}
	return z
}

// words returns a number that is not negative.
func (x signed) words() words {
	z := make(words, wordsFor(len(x)*stepsAtOnce)+1)
	for i, limb := range x {
		word, shift := i*stepsAtOnce/wordBits, i*stepsAtOnce%wordBits
		z[word] |= uint(limb) << shift
		z[word+1] |= uint(limb) >> (wordBits - shift)
	}
	return z
}
