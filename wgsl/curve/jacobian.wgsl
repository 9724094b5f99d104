// k·P by Szerwinski and Güneysu's left-to-right double-and-add, in mixed affine-Jacobian
// coordinates. Every bit costs both formulas, and a mask picks the result. A round is a bit.
//
// The scalar is folded, so P is added to 2j·P with 2j <= k < n/2. That is neither P nor -P,
// and it is infinity only for j = 0, which add_affine_term mends.

//! import entry/thread
//! import curve/point
//! operand k: folded
//! slot point: affine
//! slot result: Jacobian

fn run() {
    let k = operand_k();
    var p = load_affine(slot_point());
    p.y = negate_if(p.y, word(k, k.words - 1u)); // if k was folded
    var acc = Jacobian();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result(), 0u);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let bit = bits_at(k, i32(BITS - 1u - round)) & 1u;
        acc = point_double(acc);
        acc = add_affine_term(acc, p, bit - 1u);
    }
    store_point(slot_result(), 0u, acc);
    check_in_slot(slot_result());
}
