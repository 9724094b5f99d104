// Column sums of 37-bit limbs, with one float and one 32-bit multiply-add for each product.
//
// A column stands for an integer V of up to 79 bits, and holds it twice: `rough` is V + 2^52, rounded,
// and `low` is V mod 2^32, exactly. high() finds V from them as long as rough errs by less than 60·2^25.
//
// internal/arith/limb checks that every value of a column has |V| < 2^79 - 2^53, and V ≥ 0 unless it
// is BIASED. With k limbs in a lane, a column takes at most 2k products, a doubled one counting as two.
// With several lanes it takes one more. Its errors come from:
//
//   - Sums. Doubles below 2^79 are at most 2^26 apart, so a sum errs by at most 2^25. There is one for
//     each product, one for its carry, and one if it starts with a bias and a limb from another lane.
//   - Products, if fma is not fused, which WGSL allows. In one lane they are below 2^74, and so each errs
//     by at most 2^20. With several a limb may pass 2^37, and that is 2^21. The other uses of fma
//     multiply by a power of two, which is exact.
//   - The carry, which is itself off by less than 2^16, mostly for the 2^52 below it.
//
// Fused or not, for k up to 31 that is less than (2k + 3)·2^25 in one lane, and (2k + 7)·2^25 in
// several. power/float_limbs checks that against the 60.
//
// WGSL also lets a compiler regroup a column's sums. The bound stands while they stay below 2^79.
// To pass that, a sum must leave out the start and hold 32 products. At most 2k - 28 sums can, or one
// more in several lanes, and each errs by 2^25 more. So any grouping will do up to k = 21 in one lane,
// and k = 20 in several. Above that, the proof assumes that no such sum is formed.
//
// Three more things are needed and not promised:
//
//   - Doubles have 53 bits and round to nearest. power/float_rounding checks that.
//   - Subnormals are kept, if SUBNORMALS is set. Otherwise every product would be 0, which fails
//     the known-answer test.
//   - high() rounds a whole column, which abs() ensures unless it is BIASED. Each product that a compiler
//     added only after that would err by 3·2^25 more. It has a reason to do so for one, in a product's
//     last row, and k = 28 has no room for that. More would take a second copy of the sums, since the
//     carry needs them unscaled.

//! constant SUBNORMALS: whether the adapter multiplies subnormal doubles, and at full speed
//! constant BIASED: whether columns start below zero

struct Column {
    rough: f64, // about (V + 2^52)·SCALE
    low: u32,
}

// What multiplies a whole row of limbs. `value` is exact, and scaled to suit as_float.
struct Factor {
    value: f64,
    low: u32,
}

const FLOAT_WIDTH = 37u;
const MOST_LIMBS = 30; // that a column has room for

const RADIX = 0x1p37;
const_assert RADIX == 1 << FLOAT_WIDTH;
const SCALE = 0x1p-174;

// Sums only grow, so the columns of a long lane start at -BIAS, which doubles their room. Every one but
// the lowest also starts with BIAS/RADIX, which cancels the bias in the carry that it will get.
const BIAS = MOST_LIMBS * RADIX * RADIX;
const LOWEST_START = -BIAS;
const START = BIAS / RADIX - BIAS;

// A limb's own bits are the subnormal double limb·2^-1074. So one pair of registers serves both
// multipliers. Software adapters flush subnormals to zero, and convert instead.
fn as_float(limb: u64) -> f64 {
    if SUBNORMALS != 0u {
        return bitcast<f64>(limb);
    }
    return f64(limb);
}

// The double (2^52 + x)·ulp, for x < 2^52 and an ulp that is a power of two.
fn marked(x: u64, ulp: f64) -> f64 {
    return bitcast<f64>(x | bitcast<u64>(0x1p52 * ulp));
}

fn factor_of(limb: u64) -> Factor {
    let ulp = select(f64(SCALE), f64(0x1p900), SUBNORMALS != 0u);
    return Factor(marked(limb, ulp) - 0x1p52 * ulp, u32(limb));
}

fn doubled(x: Factor) -> Factor {
    return Factor(x.value + x.value, x.low + x.low);
}

// The 2^52 in `rough` lets a column start from a limb with no arithmetic.
fn column_of(limb: u64) -> Column {
    return Column(marked(limb, SCALE), u32(limb));
}

// c + start, for a start that is a multiple of 2^32.
fn biased(c: Column, start: f64) -> Column {
    return Column(c.rough + start * SCALE, c.low);
}

fn add_product(c: Column, limb: u64, x: Factor) -> Column {
    return Column(fma(as_float(limb), x.value, c.rough), c.low + u32(limb) * x.low);
}

// A limb that may be -1. Its two forms then differ in their bits.
struct SignedLimb {
    value: f64,
    low: u32,
}

// limb - bit, exactly.
fn limb_minus(limb: u64, bit: u64) -> SignedLimb {
    return SignedLimb(as_float(limb) - as_float(bit), u32(limb) - u32(bit));
}

fn add_signed_product(c: Column, limb: SignedLimb, x: Factor) -> Column {
    return Column(fma(limb.value, x.value, c.rough), c.low + limb.low * x.low);
}

// Adding 1.5·2^52 ulps to a double rounds it to whole ulps, and leaves their number in the
// low 51 bits, in two's complement.
const ROUNDER = 0x1.8p52;

// H = floor(V / 2^32), in the low 47 bits. In grains of 2^28, rough errs by less than 7.5, and its
// rounding by 0.5 more, while low loses a fraction 0 ≤ f < 1. So the difference is an integer with
//
//     16·H + 7 - 8 < grains - floor(low / 2^28) < 16·H + 7 + f + 8
//
// abs() and the factor 4 only keep a compiler from regrouping the sum. abs() costs nothing, but
// needs a column that is never negative.
fn high(c: Column) -> u64 {
    const shift = ((ROUNDER + 7) * 0x1p28 - 0x1p52) * SCALE;
    let grains = bitcast<u64>(select(abs(c.rough) + shift, fma(c.rough, 4, 4 * shift), BIASED != 0u));
    return (grains - u64(c.low >> 28u)) >> 4u;
}

// V mod 2^64.
fn word_of(c: Column) -> u64 {
    return (high(c) << 32u) | u64(c.low);
}

// c + floor(below / RADIX).
fn add_carry(c: Column, below: Column) -> Column {
    return Column(fma(below.rough, 1 / RADIX, c.rough), c.low + u32(high(below) >> 5u));
}

// floor(V / RADIX) for the top column, without its bias, which is given in units of 2^32.
fn top_carry(c: Column, bias: u64) -> u64 {
    return ((high(c) + bias) >> 5u) & 0x3fffffffffflu;
}
