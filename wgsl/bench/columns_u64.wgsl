// The columns of bench/rate on the unit u64.

alias Limb = u32;
alias Column = u64;

fn multiply_add(a: Limb, b: Limb, c: Column) -> Column {
    return u64(a) * u64(b) + c;
}

// The top bit is always 0, but a compiler must compute the high word to know.
fn digest(c: Column) -> u32 {
    return u32(c) + u32(c >> 63u);
}
