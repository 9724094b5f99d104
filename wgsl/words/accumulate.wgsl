// One row of a schoolbook multiplication.

//! import $product

// z += x·factor·2^(32·offset), cut to the words of z. The carry goes one word past x, which
// must not overflow.
fn accumulate(z: Num, x: Num, factor: u32, offset: u32) {
    var carry = 0u;
    for (var j = 0u; j <= x.words && offset + j < z.words; j++) {
        let t = mul_add(word(x, j), factor, word(z, offset + j), carry);
        set_word(z, offset + j, low(t));
        carry = high(t);
    }
}
