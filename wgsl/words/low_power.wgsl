// x = base^exponent mod 2^(32·words), by a square and a multiplication for every bit. A round is
// a bit. This is the even half of an exponentiation with an even modulus.

//! import entry/thread
//! import words/words
//! import words/accumulate
//! operand x: starts at 0
//! operand base
//! operand exponent
//! operand squared: scratch, as long as x
//! argument bits: of the exponent

fn low_product(z: Num, x: Num, y: Num) {
    assign(z, ZERO);
    for (var i = 0u; i < z.words; i++) {
        accumulate(z, x, word(y, i), i);
    }
}

fn run() {
    let x = operand_x();
    let base = operand_base();
    let exponent = operand_exponent();
    let squared = operand_squared();
    check_out(x);
    check_out(squared);
    if dispatch.first == 0u {
        set_word(x, 0u, 1u);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        low_product(squared, x, x);
        low_product(x, base, squared);
        let bit = 0u - (bits_at(exponent, i32(argument_bits() - 1u - round)) & 1u);
        for (var i = 0u; i < x.words; i++) {
            set_word(x, i, (word(x, i) & bit) | (word(squared, i) & ~bit));
        }
    }
    check_in(x);
    check_in(squared);
}
