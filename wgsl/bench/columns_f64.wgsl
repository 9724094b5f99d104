// The columns of bench/rate on the unit f64.

//! import power/floats

alias Limb = u64;

fn multiply_add(a: Limb, b: Limb, c: Column) -> Column {
    return add_product(c, a, factor_of(b));
}

// The sign of the double in high() is always 0, but a compiler must compute the double to know.
fn digest(c: Column) -> u32 {
    return c.low + u32(high(c) >> 59u);
}
