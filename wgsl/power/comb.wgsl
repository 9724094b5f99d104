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

//! import power/cut
//! import $entry
//! import $method
//! import $scan
//! expects LANES LANE_WORDS
//! operand exponent
//! operand entries: a constant, with those of all tables end to end
//! operand modulus
//! argument tables
//! argument columns

const TEETH = 4u;
const TABLE_ENTRIES = 1u << TEETH;

// An entry is a plain number, since that has the fewest words. It has each lane's part in turn, in
// whole cells.
const PART_CELLS = (LANE_WORDS + 3u) / 4u;
const TABLE_CELLS = TABLE_ENTRIES * LANES * PART_CELLS;

// Cell c of table t.
fn table_cell(t: u32, c: u32) -> vec4<u32> {
    let at = operand_entries().at + 4u * (t * TABLE_CELLS + c);
    return vec4(memory[at], memory[at + 1u], memory[at + 2u], memory[at + 3u]);
}

// factor = an entry of table t, in constant time: it reads them all, and cuts only one into limbs.
fn select_entry(t: u32, digit: u32) {
    open_table(t);
    uncut = array<u32, LANE_WORDS + 1u>();
    for (var d = 0u; d < TABLE_ENTRIES; d++) {
        let chosen = mask(d == digit);
        var cell = vec4(0u);
        for (var j = 0u; j < LANE_WORDS; j++) { // unroll
            if j % 4u == 0u {
                cell = opened_cell(t, (d * LANES + lane) * PART_CELLS + j / 4u);
            }
            uncut[j] |= cell[j % 4u] & chosen;
        }
    }
    cut_words();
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

    cut_number(operand_modulus());
    modulus = factor;
    prepare();
    fetch(ACC); // where the last dispatch ended
    acc = factor;

    for (var i = dispatch.first; i < dispatch.last; i++) {
        let column = columns - 1u - i / (tables + 1u);
        let t = i % (tables + 1u);
        if t < tables {
            select_entry(t, digit_of(t, column));
        } else if column > 0u {
            factor = acc;
        } else {
            factor = Number();
            factor[0].x = u32(lane == 0u); // the number 1
        }
        if i == 0u {
            acc = factor;
        } else {
            multiply();
        }
    }

    close_tables();
    if dispatch.last == columns * (tables + 1u) {
        leave();
    }
    store(ACC);
}
