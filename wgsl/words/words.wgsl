// Passes over numbers in memory, of any length. They serve the short steps around an
// exponentiation. Their time depends on lengths alone.

// a + b + carry, as (word, carry).
fn add_carry(a: u32, b: u32, carry: u32) -> vec2<u32> {
    let sum = a + b + carry;
    return vec2(sum, ((a & b) | ((a | b) & ~sum)) >> 31u);
}

// a - b - borrow, as (word, borrow).
fn sub_borrow(a: u32, b: u32, borrow: u32) -> vec2<u32> {
    let difference = a - b - borrow;
    return vec2(difference, ((~a & b) | (~(a ^ b) & difference)) >> 31u);
}

// 1/x mod 2^32, for odd x. x is its own inverse to 3 bits, and each step doubles that.
fn word_inverse(x: u32) -> u32 {
    var y = x;
    y *= 2u - x * y;
    y *= 2u - x * y;
    y *= 2u - x * y;
    return y * (2u - x * y);
}

// Word i of x·2^shift.
fn shifted_word(x: Num, shift: u32, i: u32) -> u32 {
    if shift == 0u {
        return word(x, i);
    }
    return bits_at(x, i32(32u * i - shift));
}

// Whether x < y·2^shift. The product must fit in the longer of x and y.
fn less(x: Num, y: Num, shift: u32) -> bool {
    var borrow = 0u;
    for (var i = 0u; i < max(x.words, y.words); i++) {
        borrow = sub_borrow(word(x, i), shifted_word(y, shift, i), borrow).y;
    }
    return borrow == 1u;
}

fn equal(x: Num, y: Num) -> bool {
    var difference = 0u;
    for (var i = 0u; i < max(x.words, y.words); i++) {
        difference |= word(x, i) ^ word(y, i);
    }
    return difference == 0u;
}

// z = x + (y & chosen), in the words of z. It returns the carry. z may be x or y.
fn add(z: Num, x: Num, y: Num, chosen: u32) -> u32 {
    var sum = vec2(0u);
    for (var i = 0u; i < z.words; i++) {
        sum = add_carry(word(x, i), word(y, i) & chosen, sum.y);
        set_word(z, i, sum.x);
    }
    return sum.y;
}

// z = x - (y·2^shift & chosen), in the words of z. It returns the borrow. z may be x.
fn subtract(z: Num, x: Num, y: Num, shift: u32, chosen: u32) -> u32 {
    var difference = vec2(0u);
    for (var i = 0u; i < z.words; i++) {
        difference = sub_borrow(word(x, i), shifted_word(y, shift, i) & chosen, difference.y);
        set_word(z, i, difference.x);
    }
    return difference.y;
}

// x = x mod m, for x < m·2^steps. The pass that subtracts one multiple compares with the next.
fn reduce_small(x: Num, m: Num, steps: u32) {
    var fits = mask(!less(x, m, steps - 1u));
    for (var shift = steps - 1u; shift < steps; shift--) {
        var difference = vec2(0u);
        var borrow = 0u;
        var multiple = shifted_word(m, shift, 0u);
        for (var i = 0u; i < x.words; i++) {
            let above = shifted_word(m, shift, i + 1u);
            difference = sub_borrow(word(x, i), multiple & fits, difference.y);
            set_word(x, i, difference.x);
            borrow = sub_borrow(difference.x, (multiple >> 1u) | (above << 31u), borrow).y;
            multiple = above;
        }
        fits = borrow - 1u;
    }
}

// x = y, cut or padded to the words of x.
fn assign(x: Num, y: Num) {
    for (var i = 0u; i < x.words; i++) {
        set_word(x, i, word(y, i));
    }
}

const ZERO = Num(0u, 0u, 0u);

// Sets bits of x from a public position up. They must have been 0.
fn put_bits(x: Num, position: u32, value: u32) {
    let i = position >> 5u;
    let shift = position & 31u;
    if i < x.words {
        set_word(x, i, word(x, i) | (value << shift));
    }
    if i + 1u < x.words {
        set_word(x, i + 1u, word(x, i + 1u) | ((value >> 1u) >> (31u - shift)));
    }
}
