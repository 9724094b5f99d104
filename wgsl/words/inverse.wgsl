// v = 1/a mod m for odd m and a < m, by the binary GCD with a fixed number of rounds. The item
// fails if there is no inverse.
//
// Throughout, b is odd, a = u·a0 and b = v·a0 mod m. A round at least halves a·b until a = 0,
// so twice the bits of m are rounds enough. Then b is the GCD.

//! import entry/thread
//! import words/words
//! operand v: the result; it starts at 0
//! operand a: is overwritten
//! operand m
//! operand u: scratch
//! operand b: scratch
//! operand one: the number 1
//! argument rounds: twice the bits that m has room for
//! argument no_inverse: the failure

fn swap_if(x: Num, y: Num, chosen: u32) {
    for (var i = 0u; i < x.words; i++) {
        let difference = (word(x, i) ^ word(y, i)) & chosen;
        set_word(x, i, word(x, i) ^ difference);
        set_word(y, i, word(y, i) ^ difference);
    }
}

// x = (x + top·2^(32·words)) / 2.
fn halve(x: Num, top: u32) {
    for (var i = 0u; i < x.words; i++) {
        let above = select(word(x, i + 1u), top, i + 1u == x.words);
        set_word(x, i, (word(x, i) >> 1u) | (above << 31u));
    }
}

fn run() {
    let v = operand_v();
    let a = operand_a();
    let m = operand_m();
    let u = operand_u();
    let b = operand_b();
    let one = operand_one();
    check_out(a);
    check_out(b);
    check_out(u);
    check_out(v);
    if dispatch.first == 0u {
        assign(b, m);
        assign(u, one);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        // If a is odd, see that a >= b, and then (a, u) -= (b, v).
        let odd = 0u - (word(a, 0u) & 1u);
        let exchange = odd & mask(less(a, b, 0u));
        swap_if(a, b, exchange);
        swap_if(u, v, exchange);
        _ = subtract(a, a, b, 0u, odd);
        let borrow = subtract(u, u, v, 0u, odd);
        _ = add(u, u, m, 0u - borrow);
        // Now a is even: (a, u) /= 2. An odd u is first made even by adding m.
        halve(a, 0u);
        let carry = add(u, u, m, 0u - (word(u, 0u) & 1u));
        halve(u, carry);
    }
    if dispatch.last == argument_rounds() {
        fail_if(!equal(b, one), argument_no_inverse());
    }
    check_in(a);
    check_in(b);
    check_in(u);
    check_in(v);
}
