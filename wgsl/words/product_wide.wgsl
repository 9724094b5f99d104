// Double words, in the wide arithmetic.

alias Double = u64;

fn double(low: u32, high: u32) -> Double {
    return u64(low) | (u64(high) << 32u);
}

fn low(x: Double) -> u32 {
    return u32(x);
}

fn high(x: Double) -> u32 {
    return u32(x >> 32u);
}

// x + y mod 2^64.
fn double_add(x: Double, y: Double) -> Double {
    return x + y;
}

// a·b + c + d, which is at most (2^32 - 1)^2 + 2(2^32 - 1) = 2^64 - 1.
fn mul_add(a: u32, b: u32, c: u32, d: u32) -> Double {
    return u64(a) * u64(b) + u64(c) + u64(d);
}
