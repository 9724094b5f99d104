// x = base^exponent mod 2^(32·words), by a square and a multiplication for every bit. A unit is
// a bit. This is the even half of an exponentiation with an even modulus.

fn low_product(z: Num, x: Num, y: Num) {
    assign(z, ZERO);
    for (var i = 0u; i < z.words; i++) {
        accumulate(z, x, word(y, i), i);
    }
}

fn run() {
    let x = operand(0u);
    let base = operand(1u);
    let exponent = operand(2u);
    let squared = operand(3u);
    if job.first == 0u {
        set_word(x, 0u, 1u);
    }
    for (var unit = job.first; unit < job.last; unit++) {
        low_product(squared, x, x);
        low_product(x, base, squared);
        let bit = 0u - (bits_at(exponent, i32(job.args[0].x - 1u - unit)) & 1u);
        for (var i = 0u; i < x.words; i++) {
            set_word(x, i, (word(x, i) & bit) | (word(squared, i) & ~bit));
        }
    }
}
