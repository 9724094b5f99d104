// Double words, in core WGSL. It has neither a carry flag nor the high half of a product, so
// carries are emulated through 16-bit halves.

alias Double = vec2<u32>;

fn double(low: u32, high: u32) -> Double {
    return vec2(low, high);
}

fn low(x: Double) -> u32 {
    return x.x;
}

fn high(x: Double) -> u32 {
    return x.y;
}

// x + y mod 2^64.
fn double_add(x: Double, y: Double) -> Double {
    let sum = x + y;
    return vec2(sum.x, sum.y + u32(sum.x < x.x));
}

// a·b + c + d, which is at most 2^64 - 1. Each line is the same sum in halves, and so is at
// most (2^16 - 1)^2 + 2(2^16 - 1) = 2^32 - 1.
fn mul_add(a: u32, b: u32, c: u32, d: u32) -> Double {
    let a0 = a & 0xffffu;
    let a1 = a >> 16u;
    let b0 = b & 0xffffu;
    let b1 = b >> 16u;
    let bottom = a0 * b0 + (c & 0xffffu) + (d & 0xffffu);
    let left = a0 * b1 + (c >> 16u) + (bottom >> 16u);
    let right = a1 * b0 + (d >> 16u) + (left & 0xffffu);
    let top = a1 * b1 + (left >> 16u) + (right >> 16u);
    return vec2((bottom & 0xffffu) | (right << 16u), top);
}
