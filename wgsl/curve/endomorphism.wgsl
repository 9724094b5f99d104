// k·P for a public k on secp256k1, as k1·P + k2·λ·P with k1 and k2 of half the length (Gallant, Lambert
// and Vanstone). The two share their doublings. A round is a signed window of four bits in each.
//
// Throughout, acc is (i + j·λ)·P, where i and j are what has been read of k1 and k2. It is equal or
// opposite to a term only if (i ± d, j) or (i, j ± d) is in the lattice of those pairs that give
// infinity, for a digit 0 < |d| <= 8. That pair is not (0, 0), since the number beside d is a multiple
// of 16. Nor is it another point of the lattice: it lies within 32 of the line from (0, 0) to (k1, k2),
// and the split keeps that line over 2^126 away from all others. So acc is infinity only until its
// first term, which add_affine_term mends.

//! import entry/thread
//! import curve/multiples
//! import curve/digits
//! operand k1: from curve/split
//! operand k2: likewise
//! slot multiples
//! slot result: Jacobian

const WINDOWS = 33u; // the top digit is what the one below owes

// A digit d, with |d|·P or else its image |d|·λ·P.
struct Term {
    d: Digit,
    point: Affine,
}

fn term_of(k: Num, round: u32, image: u32) -> Term {
    let d = digit(k, WINDOWS - 1u - round, WINDOW);
    let at = entry_of(max(d.size, 1u));
    return Term(d, Affine(load(slot_multiples(), at + 2u * image), load(slot_multiples(), at + 1u)));
}

fn run() {
    var acc = Jacobian();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result(), 0u);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        // Read now, so that the doublings hide the wait for memory.
        var term = term_of(operand_k1(), round, 0u);
        let second = term_of(operand_k2(), round, 1u);
        for (var i = 0u; i < select(WINDOW, 0u, round == 0u); i++) {
            acc = point_double(acc);
        }
        for (var n = 0u; n < 2u; n++) { // one addition, since drivers inline it
            acc = add_affine_term(acc, Affine(term.point.x, negate_if(term.point.y, term.d.negative)), mask(term.d.size == 0u));
            term = second;
        }
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
}
