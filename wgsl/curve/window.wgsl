// k·P with signed windows of four bits. A round is a table entry, or a window.
//
// Before a window's term d·P is added, acc is 16j·P, where 16j <= k + 8 < n - 8. With |d| <= 8,
// the two are equal or opposite only if j = 0, and then acc is infinity. The table's sums
// j·P + P have 2 <= j <= 7.

//! import entry/thread
//! import curve/point
//! import curve/digits
//! operand k: folded
//! slot point: P, affine
//! slot multiples: the table, of ENTRIES Jacobian points
//! slot result: Jacobian
//! mode var_time: whether k is public, so that only its own entries need be read

const WINDOW = 4u;
const ENTRIES = 8u; // P..8P
const WINDOWS = (BITS + WINDOW - 1u) / WINDOW;

// size·P, or (0, 0, 1) for 0. It reads the entries first..last whatever the size.
fn multiple(size: u32, first: u32, last: u32) -> Jacobian {
    var found = Jacobian(FE_ZERO, FE_ZERO, FE_ONE);
    for (var entry = first; entry <= last; entry++) {
        found = point_select(found, load_point(slot_multiples(), entry - 1u), mask(entry == size));
    }
    return found;
}

fn run() {
    let k = operand_k();
    let var_time = mode_var_time() != 0u;
    var acc = load_point(slot_result(), 0u);
    if dispatch.first == 0u {
        let p = load_affine(slot_point());
        acc = Jacobian(p.x, p.y, FE_ONE);
    } else {
        check_out_slot(slot_result());
        check_out_slot(slot_multiples());
    }
    // The table and the windows share one loop, so that each formula is compiled once.
    for (var round = dispatch.first; round < dispatch.last; round++) {
        var doublings = WINDOW;
        var d = Digit(1u, 0u);
        var first = 1u;
        var last = 1u;
        if round < ENTRIES {
            doublings = u32(round == 1u);
        } else {
            d = digit(k, WINDOWS - 1u - (round - ENTRIES), WINDOW);
            last = ENTRIES;
            if var_time {
                first = max(d.size, 1u);
                last = first;
            }
        }
        if round == ENTRIES {
            acc = Jacobian();
            doublings = 0u;
        }

        for (var i = 0u; i < doublings; i++) {
            acc = point_double(acc);
        }
        if round >= 2u {
            var term = multiple(d.size, first, last);
            term.y = negate_if(term.y, d.negative);
            acc = add_term(acc, term, mask(d.size == 0u));
        }
        if round < ENTRIES {
            store_point(slot_multiples(), round, acc);
        }
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
    check_in_slot(slot_multiples());
}
