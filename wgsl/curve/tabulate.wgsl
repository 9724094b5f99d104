// Fills the table of curve/multiples.
//
// Each multiple comes from the one before, and its z is that one's times a factor. On the way up, the
// factor waits in the entry's third element. Only the last z is inverted: on the way down, the
// factors turn its inverse into that of each z before.

//! import curve/multiples
//! import curve/invert
//! constant HAS_ENDOMORPHISM
//! slot point: P, affine
//! slot multiples: the result

fn denominator() -> Fe {
    let slot = slot_multiples();
    let p = load_affine(slot_point());
    var acc = Jacobian(p.x, p.y, FE_ONE);
    store_point(slot, 0u, acc);
    acc = point_double(acc);
    store_point(slot, 1u, acc);
    for (var j = 3u; j <= ENTRIES; j++) { // acc is (j - 1)·P, and so neither P nor -P
        let paired = pair_affine(acc, load_affine(slot_point()));
        store(slot, entry_of(j) + 2u, paired.h.limbs);
        acc = chord(paired, 0u);
        store(slot, entry_of(j), acc.x);
        store(slot, entry_of(j) + 1u, acc.y);
    }
    return acc.z;
}

fn finish(last_inverse: Fe) {
    let slot = slot_multiples();
    var inverse = last_inverse; // of the z of j·P
    for (var j = ENTRIES; j > 0u; j--) {
        let at = entry_of(j);
        let squared = fe_square(inverse);
        let x = fe_mul(load(slot, at), squared);
        store(slot, at, x);
        store(slot, at + 1u, fe_mul(load(slot, at + 1u), fe_mul(squared, inverse)));
        inverse = fe_mul_loose(Loose(load(slot, at + 2u)), loose(inverse));
        if HAS_ENDOMORPHISM != 0u {
            store(slot, at + 2u, fe_mul(BETA, x));
        }
    }
    check_in_slot(slot);
}
