// v = 1/a mod m for odd m and a < m, by the binary GCD with a fixed number of rounds. A unit is
// a round. The item fails if there is no inverse.
//
// Throughout, b is odd, a = u·a0 and b = v·a0 mod m. A round at least halves a·b until a = 0,
// so twice the bits of m are rounds enough. Then b is the GCD.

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
    let v = operand(0u);
    let a = operand(1u);
    let m = operand(2u);
    let u = operand(3u);
    let b = operand(4u);
    let one = operand(5u);
    let rounds = job.args[0].x;
    if job.first == 0u {
        assign(b, m);
        assign(u, one);
    }
    for (var round = job.first; round < job.last; round++) {
        let odd = 0u - (word(a, 0u) & 1u);
        let exchange = odd & mask(less(a, b, 0u));
        swap_if(a, b, exchange);
        swap_if(u, v, exchange);
        _ = subtract(a, a, b, 0u, odd);
        _ = add(u, u, m, 0u - subtract(u, u, v, 0u, odd));
        halve(a, 0u);
        halve(u, add(u, u, m, 0u - (word(u, 0u) & 1u)));
    }
    if job.last == rounds {
        fail_if(!equal(b, one), job.args[0].y);
    }
}
