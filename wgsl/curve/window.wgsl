// k·P with signed windows of four bits. A round is a window, from the highest down.
//
// Before a window's term d·P is added, acc is 16j·P, where 16j <= k + 8 < n - 8. With |d| <= 8,
// the two are equal or opposite only if j = 0, and then acc is infinity.

//! import entry/thread
//! import curve/multiples
//! import curve/digits
//! operand k: folded
//! slot multiples: of P
//! slot result: Jacobian
//! mode var_time: whether k is public, so that only its own entries need be read

const WINDOWS = (BITS + WINDOW - 1u) / WINDOW;

// size·P, or (0, 0) for 0.
fn multiple(size: u32) -> Affine {
    var first = 1u;
    var last = ENTRIES;
    if mode_var_time() != 0u {
        first = max(size, 1u);
        last = first;
    }
    var found = Affine();
    for (var entry = first; entry <= last; entry++) {
        let chosen = mask(entry == size);
        found.x = fe_select(found.x, load(slot_multiples(), entry_of(entry)), chosen);
        found.y = fe_select(found.y, load(slot_multiples(), entry_of(entry) + 1u), chosen);
    }
    return found;
}

fn run() {
    var acc = Jacobian();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result(), 0u);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let d = digit(operand_k(), WINDOWS - 1u - round, WINDOW);
        var term = multiple(d.size); // now, so that the doublings hide the wait for memory
        for (var i = 0u; i < select(WINDOW, 0u, round == 0u); i++) {
            acc = point_double(acc);
        }
        term.y = negate_if(term.y, d.negative);
        acc = add_affine_term(acc, term, mask(d.size == 0u));
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
}
