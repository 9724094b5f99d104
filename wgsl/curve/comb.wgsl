// k·P for a point with a precomputed table, which holds d·32^i·P for d in 1..16 and every
// window i. It needs no doubling. A round is a window, from the lowest up.
//
// Before window i, acc is j·P with |j| < 32^i, and the term is t·P with |t| >= 32^i, so t - j
// and t + j are not 0. Below the top window they are less than n in size too. In the top
// window t + j = k < n/2, and t - j = 2t - k = n would need k <= 2^BITS - n. So small a scalar
// has no top digit.

//! import entry/thread
//! import curve/point
//! import curve/digits
//! operand k: folded
//! slot result: Jacobian
//! mode var_time: whether k is public, so that only its own entries need be read

const WINDOW = 5u;
const ENTRIES = 16u;

// An entry is x, then y, each in CELLS cells.
fn coordinate(index: u32, chosen: u32, so_far: Fe) -> Fe {
    var a = so_far;
    for (var j = 0u; j < WORDS; j++) { // unroll
        a[j] |= bitcast<i32>(table[index * CELLS + j / 4u][j % 4u] & chosen);
    }
    return a;
}

fn run() {
    let k = operand_k();
    let var_time = mode_var_time() != 0u;
    var acc = Jacobian();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result(), 0u);
    }
    for (var i = dispatch.first; i < dispatch.last; i++) {
        let d = digit(k, i, WINDOW);
        var first = 1u;
        var last = ENTRIES;
        if var_time {
            first = max(d.size, 1u);
            last = first;
        }
        var term = Affine();
        for (var entry = first; entry <= last; entry++) {
            let at = 2u * (i * ENTRIES + entry - 1u);
            let chosen = mask(entry == d.size);
            term = Affine(coordinate(at, chosen, term.x), coordinate(at + 1u, chosen, term.y));
        }
        term.y = negate_if(term.y, d.negative);
        acc = add_affine_term(acc, term, mask(d.size == 0u));
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
}
