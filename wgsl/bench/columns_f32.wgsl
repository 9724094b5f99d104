// The columns of bench/rate on the unit f32.

//! import limb/shadow

alias Limb = i32;

fn multiply_add(a: Limb, b: Limb, c: Column) -> Column {
    return add_product(c, factor_of(a), factor_of(b));
}

// The sign is always 0, but a compiler must compute the float to know.
fn digest(c: Column) -> u32 {
    return bitcast<u32>(c.low) + (bitcast<u32>(c.rough) >> 31u);
}
