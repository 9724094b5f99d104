// Lengths in bits, and the masks that they give.

fn bit_length(x: Num) -> i32 {
    var length = 0u;
    for (var i = 0u; i < x.words; i++) {
        let w = word(x, i);
        length = select(length, 32u * i + 32u - countLeadingZeros(w), w != 0u);
    }
    return i32(length);
}

// Word i of the number whose bits below a position are set. The position may be negative.
fn ones_below(position: i32, i: u32) -> u32 {
    let count = max(position - i32(32u * i), 0i);
    return ((1u << (u32(count) & 31u)) - 1u) | mask(count >= 32i);
}
