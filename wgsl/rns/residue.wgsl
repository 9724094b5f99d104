// Arithmetic modulo one RNS modulus m = 2^28 - c, with c < GAP.
//
// This is Harrison and Waldron's reduction by residue multiplication, with four nails. The
// nails let a base extension add up to 255 products before it reduces once.

//! import $product

const RESIDUE_BITS = 28u;
const GAP = 16000u;
const RESIDUE_MASK = (1u << RESIDUE_BITS) - 1u;

// Something congruent to x and below 2^50 + 2^32, since 2^32 = 16c mod m.
fn fold(x: Double, m: u32) -> Double {
    return mul_add(high(x), 0u - (m << 4u), low(x), 0u);
}

// x mod m, for x < 2m.
fn trim(x: u32, m: u32) -> u32 {
    return min(x, x - m);
}

// x mod m, for x < 2^56 + 2^32.
fn reduce(x: Double, m: u32) -> u32 {
    let y = fold(x, m);                                    // <= 2^24·16c + 2^32
    let above = (high(y) << 4u) | (low(y) >> RESIDUE_BITS); // <= c + 16
    let c = (1u << RESIDUE_BITS) - m;
    return trim(above * c + (low(y) & RESIDUE_MASK), m);   // c(c + 16) + 2^28 < 2m
}

// a·b mod m, for a and b below 2^28.
fn mul_mod(a: u32, b: u32, m: u32) -> u32 {
    return reduce(mul_add(a, b, 0u, 0u), m);
}
