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

// Four words of x·2^shift, from word i up, for a shift below 32.
fn four_shifted(x: Num, shift: u32, i: u32) -> vec4<u32> {
    let own = four_words(x, i);
    let below = vec4(word(x, i - 1u), own.xyz);
    return (own << vec4(shift)) | ((below >> vec4(1u)) >> vec4(31u - shift));
}

// Four words of x - y - borrow, and the borrow from the next.
struct Difference {
    words: vec4<u32>,
    borrow: u32,
}

fn sub_four(x: vec4<u32>, y: vec4<u32>, borrow: u32) -> Difference {
    let first = sub_borrow(x.x, y.x, borrow);
    let second = sub_borrow(x.y, y.y, first.y);
    let third = sub_borrow(x.z, y.z, second.y);
    let fourth = sub_borrow(x.w, y.w, third.y);
    return Difference(vec4(first.x, second.x, third.x, fourth.x), fourth.y);
}

// Whether x < y·2^shift. The product must fit in the longer of x and y.
fn less(x: Num, y: Num, shift: u32) -> bool {
    var borrow = 0u;
    for (var i = 0u; i < max(x.words, y.words); i += 4u) {
        borrow = sub_four(four_words(x, i), four_shifted(y, shift, i), borrow).borrow;
    }
    return borrow == 1u;
}

fn equal(x: Num, y: Num) -> bool {
    var difference = vec4(0u);
    for (var i = 0u; i < max(x.words, y.words); i += 4u) {
        difference |= four_words(x, i) ^ four_words(y, i);
    }
    return all(difference == vec4(0u));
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

// z = x - (y·2^shift & chosen), where both terms fit in z. It returns the borrow. z may be x.
fn subtract(z: Num, x: Num, y: Num, shift: u32, chosen: u32) -> u32 {
    var difference = Difference();
    for (var i = 0u; i < z.words; i += 4u) {
        difference = sub_four(four_words(x, i), four_shifted(y, shift, i) & vec4(chosen), difference.borrow);
        set_four_words(z, i, difference.words);
    }
    return difference.borrow;
}

// x = x mod m, for x < m·2^steps, with at most 32 steps.
fn reduce_small(x: Num, m: Num, steps: u32) {
    for (var shift = steps - 1u; shift < steps; shift--) {
        _ = subtract(x, x, m, shift, mask(!less(x, m, shift)));
    }
}

// x = y, cut or padded to the words of x.
fn assign(x: Num, y: Num) {
    for (var i = 0u; i < x.words; i += 4u) {
        set_four_words(x, i, four_words(y, i));
    }
}

const ZERO = Num(0u, 0u, 0u);
