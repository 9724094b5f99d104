// g^exponent mod m, for one g and one odd m: the comb of Lim and Lee, "More flexible exponentiation
// with precomputation". It takes every method but RNS.
//
// The exponent is written in rows of `columns` bits, from the lowest up, so that row r counts powers
// of g_r = g^(2^(r·columns)). Table t serves TEETH rows, from row TEETH·t. Its entry d is R times
// the product of those of their g_r for which d has a bit set. So one multiplication does a bit of
// each of those rows, and all tables share the squaring between two columns.
//
// A round is a multiplication. A column, from the highest down, takes one for each table, and then
// one by acc itself, or at the very end by 1, which leaves the Montgomery form. Squarings are so
// rare here that square() is not worth compiling.

//! import power/numbers
//! import $entry
//! import $method
//! constant LIMBS: in each lane
//! constant LIMB_BITS
//! constant CELL_BITS: that a limb takes of a cell
//! constant LANE_WORDS: of an entry, that hold the bits of any one lane
//! constant ENTRY_WORDS: a number below m, with zeros as far as the top lane reads
//! operand exponent
//! operand entries: a constant, with those of all tables end to end
//! operand modulus: a constant of one entry
//! operand one: likewise
//! argument tables
//! argument columns

const TEETH = 4u;
const TABLE_ENTRIES = 1u << TEETH;

// This lane's bits of an entry. The last word stays 0.
var<private> selected: array<u32, LANE_WORDS + 1u>;

// The 32 bits of `selected` from bit `shift` of word i up.
fn selected_bits(i: u32, shift: u32) -> u32 {
    return (selected[i] >> shift) | ((selected[i + 1u] << 1u) << (31u - shift));
}

// What this lane's cells hold from a bit up to the end of its limb, or its next 32 bits.
fn limb_piece(bit: u32) -> u32 {
    let limb = bit / CELL_BITS;
    let within = bit % CELL_BITS;
    let position = min(limb, LIMBS - 1u) * LIMB_BITS + within;
    return selected_bits(position / 32u, position % 32u) & low_mask(LIMB_BITS - within) & mask(limb < LIMBS);
}

// Word w of this lane's cells.
fn packed_word(w: u32) -> u32 {
    if CELL_BITS == 16u {
        return limb_piece(32u * w) | (limb_piece(32u * w + 16u) << 16u);
    }
    return limb_piece(32u * w);
}

// factor = entry first + digit of x, in constant time: it reads `count` entries, from the first.
// They are plain numbers, since those have the fewest words, and only one is cut into limbs.
fn select_entry(x: Num, first: u32, count: u32, digit: u32) {
    let position = lane * LIMBS * LIMB_BITS;
    selected = array<u32, LANE_WORDS + 1u>();
    for (var e = 0u; e < count; e++) {
        let at = x.at + (first + e) * ENTRY_WORDS + position / 32u; // a constant's words are side by side
        let chosen = mask(e == digit);
        for (var j = 0u; j < LANE_WORDS; j++) { // unroll
            selected[j] |= memory[at + j] & chosen;
        }
    }
    for (var j = 0u; j < LANE_WORDS; j++) { // unroll
        selected[j] = selected_bits(j, position % 32u);
    }
    for (var c = 0u; c < CELLS; c++) { // unroll
        factor[c] = vec4(packed_word(4u * c), packed_word(4u * c + 1u), packed_word(4u * c + 2u), packed_word(4u * c + 3u));
    }
}

// The exponent's bits in one column of table t's rows.
fn digit_of(t: u32, column: u32) -> u32 {
    var digit = 0u;
    for (var tooth = 0u; tooth < TEETH; tooth++) {
        let position = (TEETH * t + tooth) * argument_columns() + column;
        digit |= ((word(operand_exponent(), position / 32u) >> (position % 32u)) & 1u) << tooth;
    }
    return digit;
}

fn run() {
    let tables = argument_tables();
    let columns = argument_columns();

    select_entry(operand_modulus(), 0u, 1u, 0u);
    modulus = factor;
    prepare();
    fetch(ACC); // where the last dispatch ended
    acc = factor;

    for (var i = dispatch.first; i < dispatch.last; i++) {
        let column = columns - 1u - i / (tables + 1u);
        let t = i % (tables + 1u);
        if t < tables {
            select_entry(operand_entries(), TABLE_ENTRIES * t, TABLE_ENTRIES, digit_of(t, column));
        } else if column > 0u {
            factor = acc;
        } else {
            select_entry(operand_one(), 0u, 1u, 0u);
        }
        if i == 0u {
            acc = factor;
        } else {
            multiply();
        }
    }

    if dispatch.last == columns * (tables + 1u) {
        leave();
    }
    store(ACC);
}
