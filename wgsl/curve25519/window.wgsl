// k·P for a public k, with signed windows of four bits. The addresses that it reads give k away.
// A round is a table entry, or a window.

//! import entry/thread
//! import curve25519/edwards
//! import curve/digits
//! operand k: below 2^253, with a word of 0 above its own
//! slot point: P
//! slot multiples: the table, of ENTRIES entries
//! slot result: a Point

const WINDOW = 4u;
const WINDOWS = 64u;
const ENTRIES = 8u;        // P..8P
const ENTRY_ELEMENTS = 4u; // those of a Term, and 2z

fn store_multiple(size: u32, p: Point) {
    let at = (size - 1u) * ENTRY_ELEMENTS;
    let term = term_of(p);
    store(slot_multiples(), at, term.plus.limbs);
    store(slot_multiples(), at + 1u, term.minus.limbs);
    store(slot_multiples(), at + 2u, term.product);
    store(slot_multiples(), at + 3u, fe_double(p.z));
}

fn run() {
    var acc = load_point(slot_point());
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        check_out_slot(slot_multiples());
        acc = load_point(slot_result());
    }
    // The table and the windows share one loop, so that the addition is compiled once.
    for (var round = dispatch.first; round < dispatch.last; round++) {
        var d = Digit(min(round, 1u), 0u);
        if round >= ENTRIES {
            d = digit(operand_k(), WINDOWS - 1u - (round - ENTRIES), WINDOW);
        }
        if round == ENTRIES {
            acc = identity();
        }
        // Read now, so that the doublings hide the wait for memory.
        let slot = slot_multiples();
        let at = (max(d.size, 1u) - 1u) * ENTRY_ELEMENTS;
        let term = Term(Loose(load(slot, at)), Loose(load(slot, at + 1u)), load(slot, at + 2u));
        let twice_z = load(slot, at + 3u);
        for (var i = 0u; i < select(0u, WINDOW, round > ENTRIES); i++) {
            acc = point_double(acc);
        }
        if d.size != 0u {
            acc = add_term(acc, negate_term_if(term, d.negative), fe_mul(acc.z, twice_z));
        }
        if round < ENTRIES {
            store_multiple(round + 1u, acc);
        }
    }
    store_point(slot_result(), acc);
    check_in_slot(slot_multiples());
}
