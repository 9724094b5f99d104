// Cuts the five inputs of an exponentiation into limbs. There is a thread for each lane.

//! import entry/thread
//! import power/format
//! operand modulus
//! operand factor
//! operand one
//! operand base
//! operand radix_squared
//! mode fresh: whether no earlier step has written to the workspace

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

// The number that belongs in a slot.
fn input_of(slot: u32) -> Num {
    var x = operand_modulus();
    switch slot {
        case FACTOR: { x = operand_factor(); }
        case ONE: { x = operand_one(); }
        case BASE: { x = operand_base(); }
        case RADIX_SQUARED: { x = operand_radix_squared(); }
        default: {}
    }
    return x;
}

fn run() {
    let f = format();
    var change = 0u;
    for (var slot = MODULUS; slot < MODULUS + INPUTS; slot++) {
        let x = input_of(slot);
        for (var c = 0u; c < f.cells; c++) {
            let w = 4u * c;
            let cell = vec4(packed_word(x, f, w), packed_word(x, f, w + 1u), packed_word(x, f, w + 2u), packed_word(x, f, w + 3u));
            let at = cell_address(slot * f.cells + c, f.lanes);
            if mode_fresh() != 0u {
                change += set_new_cell(at, cell);
            } else {
                change += set_cell(at, cell);
            }
        }
    }
    book(change);
}
