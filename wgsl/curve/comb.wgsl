// k·P for a point with a precomputed table. With windows of w bits, that holds d·2^(w·i)·P for d in
// 1..2^(w-1) and every window i. It needs no doubling. A round is a window, from the lowest up.
//
// Before window i, acc is j·P with |j| < 2^(w·i), and the term is t·P with |t| >= 2^(w·i), so t - j
// and t + j are not 0. Below the top window they are less than n in size too. In the top
// window t + j = k < n/2, and t - j = 2t - k = n would need k <= 2^BITS - n. So small a scalar
// has no top digit, for any w up to WIDEST.

//! import entry/thread
//! import curve/point
//! import curve/digits
//! constant ENTRY_CELLS
//! operand k: folded
//! slot result: Jacobian
//! argument window: w
//! mode var_time: whether k is public, so that only its own entries need be read

const WIDEST = 10u;

// An entry is the words of x and then of y, in ENTRY_CELLS cells.
fn entry_point(cells: array<vec4<u32>, ENTRY_CELLS>) -> Affine {
    var p = Affine();
    for (var j = 0u; j < WORDS; j++) { // unroll
        p.x[j] = bitcast<i32>(cells[j / 4u][j % 4u]);
        p.y[j] = bitcast<i32>(cells[(WORDS + j) / 4u][(WORDS + j) % 4u]);
    }
    return p;
}

fn run() {
    let k = operand_k();
    let var_time = mode_var_time() != 0u;
    let entries = 1u << (argument_window() - 1u);
    var acc = Jacobian();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result(), 0u);
    }
    for (var i = dispatch.first; i < dispatch.last; i++) {
        let d = digit(k, i, argument_window());
        var first = 1u;
        var last = entries;
        if var_time {
            first = max(d.size, 1u);
            last = first;
        }
        var found = array<vec4<u32>, ENTRY_CELLS>();
        for (var entry = first; entry <= last; entry++) {
            let at = (i * entries + entry - 1u) * ENTRY_CELLS;
            let chosen = vec4(mask(entry == d.size));
            for (var c = 0u; c < ENTRY_CELLS; c++) { // unroll
                found[c] |= table[at + c] & chosen;
            }
        }
        var term = entry_point(found);
        term.y = negate_if(term.y, d.negative);
        acc = add_affine_term(acc, term, mask(d.size == 0u));
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
}
