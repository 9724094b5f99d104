// Multiples of a point P that has a precomputed table. With windows of w bits, that holds
// d·2^(w·i)·P for d in 1..2^(w-1) and every window i, so k·P takes no doubling.
//
// An entry is the words of a Term, scaled so that z = 1/2. That saves its addition a product.

//! import curve25519/edwards
//! import curve/digits
//! constant TERM_CELLS: of an entry

// A secret scalar reads all of a window's entries, and a public one only its own.
const SECRET_WINDOW = 5u;
const PUBLIC_WINDOW = 8u;

// acc + digit·2^(w·i)·P, for the digit of k in window i.
fn add_multiple(acc: Point, k: Num, i: u32, var_time: bool) -> Point {
    let width = select(SECRET_WINDOW, PUBLIC_WINDOW, var_time);
    let entries = 1u << (width - 1u);
    let d = digit(k, i, width);
    var first = 1u;
    var last = entries;
    if var_time {
        first = max(d.size, 1u);
        last = first;
    }
    var found = array<vec4<u32>, TERM_CELLS>();
    for (var entry = first; entry <= last; entry++) {
        let at = (i * entries + entry - 1u) * TERM_CELLS;
        let chosen = vec4(mask(entry == d.size));
        for (var c = 0u; c < TERM_CELLS; c++) { // unroll
            found[c] |= table[at + c] & chosen;
        }
    }

    // A digit of 0 has found nothing. The identity's term is (1/2, 1/2, 0).
    let half_if_none = fe_select(FE_ZERO, ONE_HALF, mask(d.size == 0u));
    var term = Term(loose(half_if_none), loose(half_if_none), FE_ZERO);
    for (var j = 0u; j < WORDS; j++) { // unroll
        term.plus.limbs[j] |= bitcast<i32>(found[j / 4u][j % 4u]);
        term.minus.limbs[j] |= bitcast<i32>(found[(WORDS + j) / 4u][(WORDS + j) % 4u]);
        term.product[j] |= bitcast<i32>(found[(2u * WORDS + j) / 4u][(2u * WORDS + j) % 4u]);
    }
    return add_term(acc, negate_term_if(term, d.negative), acc.z);
}
