// Column sums of 37-bit limbs, with one float and one 32-bit multiply-add for each product.
//
// A column stands for an integer V of up to 79 bits, and holds it twice: `rough` is V rounded,
// and `low` is V mod 2^32, exactly. Together they give V as long as |rough - V| < 2^31.
//
// internal/arith/limb checks that every value of a column has |V| < 2^79 - 2^53. With k limbs in a
// lane, a column takes two products in each of at most k rows. Its errors come from:
//
//   - Sums. Doubles below 2^79 are at most 2^26 apart, so a sum errs by at most 2^25. There is one
//     when the column starts, one for each product, one for its carry and one in high(): 2k + 3.
//   - Products, if fma is not fused, which WGSL allows. Each errs by at most 2^-53 of itself. None
//     is negative, so they add up to less than 2^80, and their errors to less than 4·2^25. The
//     other uses of fma multiply by a power of two, which is exact.
//   - The carry, which is itself off by less than 2.
//
// Fused or not, that is less than (2k + 7)·2^25 + 2. power/float_limbs checks that it is below 2^31.
//
// WGSL also lets a compiler regroup a column's sums. The bound stands while they stay below 2^79.
// To pass that, a sum must leave out the start and hold 32 products, a doubled one counting as two.
// At most 2k - 28 sums can, and each errs by 2^25 more. So any grouping will do up to k = 21.
// Above that, the proof assumes that no such sum is formed.
//
// Three more things are needed and not promised. The known-answer test refuses a kernel that lacks one:
//
//   - Doubles have 53 bits and round to nearest. power/float_rounding checks that.
//   - Subnormals are kept, if SUBNORMALS is set. Otherwise every product would be 0.
//   - ROUNDER is added last. In high(), any other order goes wrong on ordinary operands. In
//     add_whole_carry, a sum of two parts that rounds after each goes wrong only on rare ones.
//     modexp.TieBase gives those for the split at the last product. Other splits are assumed away.

//! constant SUBNORMALS: whether the adapter multiplies subnormal doubles, and at full speed

struct Column {
    rough: f64, // about V·SCALE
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

// Sums only grow, so a column starts at -BIAS, which doubles their room. Every column but the
// lowest also starts with BIAS/RADIX, which cancels the bias in the carry that it will get.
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

// limb + start, for a start that is a multiple of 2^32.
fn column_of(limb: u64, start: f64) -> Column {
    return Column(marked(limb, SCALE) + (start - 0x1p52) * SCALE, u32(limb));
}

fn add_product(c: Column, limb: u64, x: Factor) -> Column {
    return Column(fma(as_float(limb), x.value, c.rough), c.low + u32(limb) * x.low);
}

// Adding 1.5·2^52 ulps to a double rounds it to whole ulps, and leaves their number in the
// low 51 bits, in two's complement.
const ROUNDER = 0x1.8p52;

// floor(V / 2^32), in the low 51 bits: it is the integer nearest to (rough - low) / 2^32. The
// factor 4 only keeps a compiler from regrouping the sum.
fn high(c: Column) -> u64 {
    let difference = c.rough - marked(u64(c.low), SCALE);
    return bitcast<u64>(fma(difference, 4, 4 * (ROUNDER * 0x1p32 + 0x1p52) * SCALE));
}

// V mod 2^64.
fn word_of(c: Column) -> u64 {
    return (high(c) << 32u) | u64(c.low);
}

// c + floor(below / RADIX).
fn add_carry(c: Column, below: Column) -> Column {
    return Column(fma(below.rough, 1 / RADIX, c.rough), c.low + u32(high(below) >> 5u));
}

// The same, where RADIX divides `below`.
fn add_whole_carry(c: Column, below: Column) -> Column {
    let quotient = bitcast<u64>(below.rough + ROUNDER * RADIX * SCALE);
    return Column(fma(below.rough, 1 / RADIX, c.rough), c.low + u32(quotient));
}

// floor(V / RADIX) for the top column, without its bias.
fn top_carry(c: Column) -> u64 {
    return ((high(c) + u64(BIAS / 0x1p32)) >> 5u) & 0x1ffffffffffflu;
}
