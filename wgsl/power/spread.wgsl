// Cuts the five inputs of an exponentiation into limbs. There is a thread for each lane.

// Word w of this lane's packed limbs of x.
fn packed_word(x: Num, f: Format, w: u32) -> u32 {
    var packed = 0u;
    for (var bit = 0u; bit < 32u; bit += f.cell_bits) {
        let limb = (32u * w + bit) >> firstTrailingBit(f.cell_bits);
        let within = (32u * w + bit) & (f.cell_bits - 1u);
        if limb < f.limbs {
            let position = (lane * f.limbs + limb) * f.width + within;
            packed |= (bits_at(x, i32(position)) & low_mask(f.width - within)) << bit;
        }
    }
    return packed;
}

fn run() {
    let f = format();
    for (var input = 0u; input < INPUTS; input++) {
        let x = operand(input);
        for (var cell = 0u; cell < f.cells; cell++) {
            let w = 4u * cell;
            vectors[row((MODULUS + input) * f.cells + cell, f.lanes)] =
                vec4(packed_word(x, f, w), packed_word(x, f, w + 1u), packed_word(x, f, w + 2u), packed_word(x, f, w + 3u));
        }
    }
}
