// k·P by the Montgomery ladder of RFC 7748, section 5. A round is a bit, from bit 254 down.
//
// It keeps j·P and (j+1)·P. A round adds the two, and doubles the one that its bit chooses. A sum
// is the same either way round, so only the doubling needs a masked choice.

//! import entry/thread
//! import curve25519/rung
//! operand k
//! operand u: of P; bit 255 is ignored, and the rest is taken modulo p
//! slot rungs: j·P and (j+1)·P. In the end j is k

fn rung_select(p: Rung, q: Rung, chosen: u32) -> Rung {
    return Rung(fe_select(p.x, q.x, chosen), fe_select(p.z, q.z, chosen));
}

fn run() {
    let u = fe_read(operand_u());
    var p = Rung(FE_ONE, FE_ZERO);
    var q = Rung(u, FE_ONE);
    if dispatch.first != 0u {
        check_out_slot(slot_rungs());
        p = load_rung(slot_rungs(), 0u);
        q = load_rung(slot_rungs(), 1u);
    }
    var swapped = 0u; // all ones while p is (j+1)·P
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let bit = 0u - (bits_at(operand_k(), i32(BITS - 1u - round)) & 1u);
        let a = loose_add(p.x, p.z);
        let b = loose_sub(p.x, p.z);
        let c = loose_add(q.x, q.z);
        let d = loose_sub(q.x, q.z);
        let da = fe_mul_loose(d, a);
        let cb = fe_mul_loose(c, b);
        let aa = fe_square_loose(loose_select(a, c, swapped ^ bit));
        let bb = fe_square_loose(loose_select(b, d, swapped ^ bit));
        swapped = bit;

        q.x = fe_square_loose(loose_add(da, cb));                          // (DA + CB)²
        q.z = fe_mul(fe_square_loose(loose_sub(da, cb)), u);               // u·(DA - CB)²
        let e = loose_sub(aa, bb);
        p.x = fe_mul(bb, aa);                                              // AA·BB
        p.z = fe_mul_loose(loose_add(aa, fe_mul_loose(e, loose(A24))), e); // E·(AA + a24·E)
    }
    store_rung(slot_rungs(), 0u, rung_select(p, q, swapped));
    store_rung(slot_rungs(), 1u, rung_select(q, p, swapped));
    check_in_slot(slot_rungs());
}
