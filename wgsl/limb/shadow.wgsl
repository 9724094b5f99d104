// Limb arithmetic on the unit f32: limbs of 22 or 23 bits in core WGSL, with one float and one
// 32-bit multiply-add for each product. internal/arith/limb writes its functions on these columns.
//
// A column stands for an integer V of some 50 bits, and holds it twice. `low` is V mod 2^32, exactly.
// `rough`, its shadow, is the sum of its products in floats. The two give V as long as they are
// less than 2^31 apart. WGSL lets every float operation round up or down, lets a product be fused
// with a sum or not, and lets sums be regrouped. This bound holds under all of that:
//
//   - Factors are at most 2^24 in size, so their floats are exact.
//   - A product's weight is its greatest size in units of 2^44 + 2^31, rounded up. A column has n
//     products, and their weights add up to T.
//   - Each product errs by less than 2^-23 of itself.
//   - In any grouping there are n - 1 sums. One that leaves out i products has at most i sums
//     outside it, and none inside it is heavier. So the (i+1)-th heaviest sum weighs at most T - i.
//   - A sum that weighs less than 2^e is below 2^(44+e), where floats are at most 2^(20+e) apart.
//     It errs by less than that.
//   - The shadow leaves out the column's first word and its carry, which are errors too.
//
// The emitter adds those up for every call of carry_of, and refuses a layout that could reach 2^31.
// The fullest has 24 limbs in a lane, and so n = T = 48. In units of 2^24, of which 128 are allowed:
//
//     sums        17·4 + 16·2 + 8·1 + 4/2 + 2/4  = 110.5
//     products    48/8                           =   6.0
//     the carry   0 to 12.3, less a LAG of 6     =   6.3
//     estimate    cut to a whole number          =   0.3

//! import generated
//! expects SHADOW_WIDTH LAG

struct Column {
    rough: f32,
    low: i32,
}

// A limb, for each of the two multipliers.
struct Factor {
    value: f32,
    low: i32,
}

fn factor_of(limb: i32) -> Factor {
    return Factor(f32(limb), limb);
}

fn doubled(x: Factor) -> Factor {
    return Factor(x.value + x.value, x.low + x.low);
}

fn column_of(word: i32) -> Column {
    return Column(0, word);
}

fn add_product(c: Column, a: Factor, b: Factor) -> Column {
    return Column(fma(a.value, b.value, c.rough), c.low + a.low * b.low);
}

// floor(V / 2^SHADOW_WIDTH). `rest` is V less the estimate's worth, which the bound keeps within an i32.
fn carry_of(c: Column) -> i32 {
    const SCALE = 1 / f32(1u << SHADOW_WIDTH);
    let estimate = i32(c.rough * SCALE) + LAG;
    let rest = c.low - (estimate << SHADOW_WIDTH);
    return estimate + (rest >> SHADOW_WIDTH);
}

fn with_carry(c: Column, below: Column) -> Column {
    return Column(c.rough, c.low + carry_of(below));
}
