// Sets d to a number that is 1/x modulo an odd m, or fails the item if there is none. x is below m.
//
// A round is a run of division steps, from f = m and g = x. Alongside, d·x = f and e·x = g mod m.
// d and e get the same sums, with the multiple of m that makes their division exact. That adds less than m
// to their size in each round. All four are in two's complement, with a word more than m, which
// holds that growth.

//! import entry/thread
//! import words/words
//! import words/division_steps
//! import $product
//! operand d: the result; it starts at 0
//! operand x
//! operand m
//! operand e: scratch
//! operand f: scratch
//! operand g: scratch
//! operand delta: scratch, of one word
//! argument rounds: enough for any numbers of m's length
//! argument no_inverse: the failure
//! argument fault: the failure if the rounds were not enough

const STEPS = 30u;

// The sum a·x + b·y + k·m, a word at a time. A negative a gives |a|·(~x + 1), and likewise b.
struct Sum {
    sizes: vec2<u32>,
    signs: vec2<u32>,
    k: u32,
    carry: u32,
    latest: u32, // word of the sum
    before: u32, // the word below that
}

fn new_sum(factors: vec2<u32>, k: u32) -> Sum {
    let signs = vec2(sign_of(factors.x), sign_of(factors.y));
    let sizes = (factors ^ signs) - signs;
    return Sum(sizes, signs, k, (sizes.x & signs.x) + (sizes.y & signs.y), 0u, 0u);
}

// With |a| + |b| and k at most 2^30, the double word stays below 2^63 + 2^32.
fn next_word(s: Sum, x: u32, y: u32, m: u32) -> Sum {
    let both = double_add(mul_add(s.sizes.x, x ^ s.signs.x, s.carry, 0u), mul_add(s.sizes.y, y ^ s.signs.y, 0u, 0u));
    let total = double_add(both, mul_add(s.k, m, 0u, 0u));
    return Sum(s.sizes, s.signs, s.k, high(total), low(total), s.latest);
}

// The word of sum/2^STEPS that has just become known.
fn divided(s: Sum) -> u32 {
    return (s.before >> STEPS) | (s.latest << (32u - STEPS));
}

// Four words of x, which goes on with its sign.
fn signed_words(x: Num, i: u32, sign: u32) -> vec4<u32> {
    return four_words(x, i) | (vec4(sign) & ~four_inside(x, i));
}

// Sets x and y to their two sums, divided by 2^STEPS. `inverse` is -1/m, or 0 if they need no multiple of m.
fn apply(t: Transition, x: Num, y: Num, m: Num, inverse: u32) {
    const LOW_BITS = (1u << STEPS) - 1u;
    let bottom = vec2(word(x, 0u), word(y, 0u));
    let signs = vec2(sign_of(word(x, x.words - 1u)), sign_of(word(y, y.words - 1u)));
    var for_x = new_sum(t.f.yz, (dot(t.f.yz, bottom) * inverse) & LOW_BITS);
    var for_y = new_sum(t.g.yz, (dot(t.g.yz, bottom) * inverse) & LOW_BITS);
    for_x = next_word(for_x, bottom.x, bottom.y, word(m, 0u));
    for_y = next_word(for_y, bottom.x, bottom.y, word(m, 0u));
    for (var i = 0u; i < x.words; i += 4u) { // word i + 1 of a sum completes word i of its quotient
        let of_x = signed_words(x, i + 1u, signs.x);
        let of_y = signed_words(y, i + 1u, signs.y);
        let of_m = four_words(m, i + 1u);
        var new_x = vec4(0u);
        var new_y = vec4(0u);
        for (var j = 0u; j < 4u; j++) { // unroll
            for_x = next_word(for_x, of_x[j], of_y[j], of_m[j]);
            for_y = next_word(for_y, of_x[j], of_y[j], of_m[j]);
            new_x[j] = divided(for_x);
            new_y[j] = divided(for_y);
        }
        set_four_words(x, i, new_x);
        set_four_words(y, i, new_y);
    }
}

// x has an inverse if f = ±1. That is ±d, and (rounds + 1)·m more is not negative.
fn finish(d: Num, f: Num, g: Num, m: Num) {
    fail_if(!equal(g, ZERO), argument_fault());
    let negative = sign_of(word(f, f.words - 1u));
    var result = new_sum(vec2(negative | 1u, 0u), argument_rounds() + 1u);
    var wrong = 0u;
    for (var i = 0u; i < d.words; i++) {
        wrong |= word(f, i) ^ (negative | u32(i == 0u));
        result = next_word(result, word(d, i), 0u, word(m, i));
        set_word(d, i, result.latest);
    }
    fail_if(wrong != 0u, argument_no_inverse());
}

fn run() {
    let d = operand_d();
    let e = operand_e();
    let f = operand_f();
    let g = operand_g();
    let m = operand_m();
    let delta = operand_delta();
    check_out(d);
    check_out(e);
    check_out(f);
    check_out(g);
    check_out(delta);
    if dispatch.first == 0u {
        assign(f, m);
        assign(g, operand_x());
        set_word(e, 0u, 1u);
        set_word(delta, 0u, FIRST_DELTA);
    }
    let inverse = 0u - word_inverse(word(m, 0u));
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let t = division_steps(word(delta, 0u), word(f, 0u), word(g, 0u));
        set_word(delta, 0u, t.delta);
        apply(t, f, g, ZERO, 0u);
        apply(t, d, e, m, inverse);
    }
    if dispatch.last == argument_rounds() {
        finish(d, f, g, m);
    }
    check_in(d);
    check_in(e);
    check_in(f);
    check_in(g);
    check_in(delta);
}
