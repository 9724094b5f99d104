// Harrison and Waldron's six ways to multiply two residues, and as a seventh the one that the
// RNS kernels use. Each returns x·y mod d, for x and y below d, given a constant that depends
// on d alone. They are here to be tested and timed; the first and the last three use
// divisions, whose time may depend on the operands.

//! import entry/thread
//! import rns/residue
//! constant METHOD: 1 to 7
//! operand x: is overwritten with the result
//! operand y
//! operand d
//! operand first: a constant of the method
//! operand second: another

// One step of long division in 16-bit digits: (rest·2^16 + digit) mod d, for rest < d.
// The estimate from d's top half is at most 2 too large (Knuth's Theorem 4.3.1 B).
fn long_division_step(rest: u32, digit: u32, d: u32) -> u32 {
    let estimate = min(rest / (d >> 16u), 0xffffu);
    let product = mul_add(estimate, d, 0u, 0u);
    var r = double_add(double((rest << 16u) | digit, rest >> 16u), double_add(double(~low(product), ~high(product)), double(1u, 0u)));
    r = double_add(r, double(d & mask(high(r) != 0u), 0u));
    return low(r) + (d & mask(high(r) != 0u));
}

// 1. d has its top bit set.
fn by_long_division(x: u32, y: u32, d: u32) -> u32 {
    let n = mul_add(x, y, 0u, 0u);
    return long_division_step(long_division_step(high(n), low(n) >> 16u, d), low(n) & 0xffffu, d);
}

// 2. Granlund and Montgomery. d has its top bit set, and m = floor((2^64 - 1)/d) - 2^32.
fn by_invariant_division(x: u32, y: u32, d: u32, m: u32) -> u32 {
    let n = mul_add(x, y, 0u, 0u);
    let sign = low(n) >> 31u;
    let q = high(n) + high(mul_add(m, high(n) + sign, low(n) + (d & (0u - sign)), 0u));
    let r = double_add(double(low(n), high(n) - d), mul_add(~q, d, 0u, 0u)); // n - (q + 1)·d
    return low(r) + (d & high(r));
}

// 3. d = 2^32 - c with c < 2^11, so a high word counts c times. The paper adds three words at
// the end, which can pass 2^32; here every carry is folded back in.
fn by_residue_multiplication(x: u32, y: u32, d: u32) -> u32 {
    let c = 0u - d;
    let n = mul_add(x, y, 0u, 0u);
    let once = mul_add(high(n), c, low(n), 0u);        // < 2^43 + 2^32
    let sum = low(once) + high(once) * c;              // adds less than 2^23
    return sum + (c & mask(sum < low(once) || sum >= d));
}

// 4. d = p·q for coprime p and q of 16 bits. The constants are p + 2^16·q, and 1/q mod p.
fn by_remainder_theorem(x: u32, y: u32, factors: u32, inverse: u32) -> u32 {
    let p = factors & 0xffffu;
    let q = factors >> 16u;
    let mod_p = (x % p) * (y % p) % p;
    let mod_q = (x % q) * (y % q) % q;
    return mod_q + q * ((mod_p + p - mod_q % p) % p * inverse % p);
}

// 5. d has 16 bits.
fn by_native_remainder(x: u32, y: u32, d: u32) -> u32 {
    return x * y % d;
}

// 6. d has 12 bits, so every product here is exact in an f32. The quotient may be off by one.
fn by_floats(x: u32, y: u32, d: u32) -> u32 {
    let n = f32(x) * f32(y);
    let r = n - floor(n / f32(d)) * f32(d);
    return u32(r + select(0.0, f32(d), r < 0.0) - select(0.0, f32(d), r >= f32(d)));
}

fn multiply(x: u32, y: u32, d: u32, first: u32, second: u32) -> u32 {
    switch METHOD {
        case 1u: { return by_long_division(x, y, d); }
        case 2u: { return by_invariant_division(x, y, d, first); }
        case 3u: { return by_residue_multiplication(x, y, d); }
        case 4u: { return by_remainder_theorem(x, y, first, second); }
        case 5u: { return by_native_remainder(x, y, d); }
        case 6u: { return by_floats(x, y, d); }
        default: { return mul_mod(x, y, d); }
    }
}

// x·y^(8·rounds) mod d.
fn run() {
    var x = word(operand_x(), 0u);
    let y = word(operand_y(), 0u);
    let d = word(operand_d(), 0u);
    let first = word(operand_first(), 0u);
    let second = word(operand_second(), 0u);
    for (var round = dispatch.first; round < dispatch.last; round++) {
        for (var i = 0u; i < 8u; i++) { // unroll
            x = multiply(x, y, d, first, second);
        }
    }
    check_out(operand_x());
    set_word(operand_x(), 0u, x);
    check_in(operand_x());
}
