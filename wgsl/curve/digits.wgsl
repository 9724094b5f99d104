// A folded scalar in signed digits, by Booth's recoding.

struct Digit {
    size: u32,     // 0..2^(width-1)
    negative: u32, // a mask
}

// Digit i: its own bits, plus the top bit of the window below, less twice its own top bit.
// The scalar is below 2^(BITS-1), so the top digit owes nothing.
fn digit(folded: Num, i: u32, width: u32) -> Digit {
    let k = Num(folded.at, folded.stride, folded.words - 1u);
    let bits = bits_at(k, i32(i * width) - 1i) & ((2u << width) - 1u);
    let negative = 0u - (bits >> width);
    let size = (((bits ^ negative) & ((1u << width) - 1u)) + 1u) >> 1u;
    return Digit(size, negative ^ word(folded, k.words));
}
