// Limb arithmetic on the unit f32: limbs of 22 or 23 bits in core WGSL, with one float and one
// 32-bit multiply-add for each product. internal/arith/limb writes its functions on these columns.
//
// A column stands for an integer V of up to 50 bits, and holds it twice. `low` is V mod 2^32, exactly.
// `rough`, its shadow, is a float: MARK plus the column's products. MARK is so large that the result
// stays between 2^23 and 2^24 grains, where a grain is 2^GRAIN_BITS. Floats there are a grain apart,
// so the bits of `rough` count grains. With `low` they give V, if they are off by less than 2^31.
//
// WGSL lets every float operation round up or down, lets a product be fused with a sum or not, and
// lets sums be regrouped. This bound holds under all of that:
//
//   - Factors are at most 2^24 in size, so their floats are exact.
//   - A product errs by less than 2^-23 of itself.
//   - With n products there are n sums, in any grouping. Each is below 2^24 grains in size, whichever
//     terms it has, and so errs by less than a grain.
//   - The shadow leaves out the words that a column gets, such as its carry or a slight product. They
//     are errors too.
//
// For every call of carry_of, the emitter checks the factors and the range, and adds the errors up.
// With 12 limbs of 22 bits in a lane, a grain is 2^26. In units of 2^24, of which 128 are allowed,
// 24 products err by 3, their sums by 96, and the words are at most 7.

//! import generated
//! expects SHADOW_WIDTH GRAIN_BITS MARK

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
    return Column(MARK, word);
}

fn add_product(c: Column, a: Factor, b: Factor) -> Column {
    return Column(fma(a.value, b.value, c.rough), c.low + a.low * b.low);
}

fn sub_product(c: Column, a: Factor, b: Factor) -> Column {
    return Column(fma(-a.value, b.value, c.rough), c.low - a.low * b.low);
}

fn add_word(c: Column, word: i32) -> Column {
    return Column(c.rough, c.low + word);
}

// floor(V / 2^SHADOW_WIDTH). `rest` is V less the grains, which the bound keeps within an i32. The
// mark's own grains are a multiple of 2^32, and drop out of it.
fn carry_of(c: Column) -> i32 {
    const FINER = GRAIN_BITS - SHADOW_WIDTH;
    let grains = bitcast<i32>(c.rough);
    let marked = bitcast<i32>(MARK);
    let rest = c.low - (grains << GRAIN_BITS);
    return (grains << FINER) + (rest >> SHADOW_WIDTH) - (marked << FINER);
}
