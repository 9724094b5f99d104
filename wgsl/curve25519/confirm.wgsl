// Confirms that each item's encoding is that of k·B, for the base point B and a secret k.
//
// A thread checks that its items' points are on the curve, and that
//
//     Σ Pᵢ = (Σ kᵢ mod L)·B.
//
// If one point is not its kᵢ·B the sum is wrong, whatever the fault was. So a pool needs one more
// multiplication, and not one for each item. If a check fails, so do all the pool's items.

//! import entry/pooled
//! import curve25519/multiples
//! operand k: below L
//! operand encoding: y, and in bit 255 the lowest bit of x
//! operand x
//! operand order: L
//! operand total: scratch, of a word more than L; it starts at 0
//! argument windows: of the table
//! argument fault: the failure

fn run(first: u32) {
    item = first;
    let total = operand_total(); // the first item's serves the pool
    check_out(total);
    var acc = identity();
    var sound = true;
    for (; item < dispatch.count; item += dispatch.threads) {
        let encoding = operand_encoding();
        let opposite = point_of(fe_neg(fe_read(operand_x())), fe_read(encoding));
        sound &= on_curve(opposite);
        sound &= (word(operand_x(), 0u) & 1u) == bits_at(encoding, i32(BITS));
        acc = add_term(acc, term_of(opposite), fe_double(acc.z)); // acc = -Σ Pᵢ
        _ = add(total, total, operand_k(), ~0u);
        reduce_small(total, operand_order(), 1u);                 // total = Σ kᵢ mod L
        stamp(); // here, so that an item which the sums have missed is incomplete
    }
    check_in(total);

    for (var i = 0u; i < argument_windows(); i++) {
        acc = add_multiple(acc, total, i, false);
    }
    sound &= is_identity(acc);
    for (item = first; item < dispatch.count; item += dispatch.threads) {
        fail_if(!sound, argument_fault());
    }
}
