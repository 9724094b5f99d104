// Cuts a number into a lane's limbs inside the kernel that multiplies them, so that it needs no slot.

//! import power/numbers
//! constant LIMBS: in each lane
//! constant LIMB_BITS
//! constant CELL_BITS: that a limb takes of a cell
//! constant LANE_WORDS: of a number, that hold the bits of any one lane

// This lane's words of a number, from first_word() up. The last one here stays 0.
var<private> uncut: array<u32, LANE_WORDS + 1u>;

fn first_word() -> u32 {
    return lane * LIMBS * LIMB_BITS / 32u;
}

// The 32 bits of `uncut` from bit `shift` of word i up.
fn uncut_bits(i: u32, shift: u32) -> u32 {
    return (uncut[i] >> shift) | ((uncut[i + 1u] << 1u) << (31u - shift));
}

// What this lane's cells hold from one of their bits up, as far as that limb and 32 bits go.
fn limb_piece(bit: u32) -> u32 {
    let limb = bit / CELL_BITS;
    let within = bit % CELL_BITS;
    let position = min(limb, LIMBS - 1u) * LIMB_BITS + within;
    return uncut_bits(position / 32u, position % 32u) & low_mask(LIMB_BITS - within) & mask(limb < LIMBS);
}

// Word w of this lane's cells.
fn cell_word(w: u32) -> u32 {
    if CELL_BITS == 16u {
        return limb_piece(32u * w) | (limb_piece(32u * w + 16u) << 16u);
    }
    return limb_piece(32u * w);
}

// factor = uncut, in limbs. Only the first shift differs between lanes, so every index is a constant.
fn cut_words() {
    let shift = lane * LIMBS * LIMB_BITS % 32u;
    for (var j = 0u; j < LANE_WORDS; j++) { // unroll
        uncut[j] = uncut_bits(j, shift);
    }
    for (var c = 0u; c < CELLS; c++) { // unroll
        factor[c] = vec4(cell_word(4u * c), cell_word(4u * c + 1u), cell_word(4u * c + 2u), cell_word(4u * c + 3u));
    }
}

// factor = x.
fn cut_number(x: Num) {
    for (var j = 0u; j < LANE_WORDS; j++) { // unroll
        uncut[j] = word(x, first_word() + j);
    }
    cut_words();
}
