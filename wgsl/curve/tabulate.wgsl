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

    // (u, s, z) is P with acc's z. Meloni's addition gives it anew with the sum's z, at no extra cost.
    let zz = fe_square(acc.z);
    var u = fe_mul(load(slot_point(), 0u), zz);                // u = P.x·z²
    var s = fe_mul(load(slot_point(), 1u), fe_mul(zz, acc.z)); // s = P.y·z³
    for (var j = 3u; j <= ENTRIES; j++) { // acc is (j - 1)·P, and so neither P nor -P
        let h = loose_sub(acc.x, u);                             // h = x - u
        let r = loose_sub(acc.y, s);                             // r = y - s
        store(slot, entry_of(j) + 2u, h.limbs);
        acc.z = fe_mul_loose(loose(acc.z), h);                   // z' = z·h
        let hh = fe_square_loose(h);                             // h²
        let hhh = fe_mul_loose(loose(hh), h);                    // h³
        u = fe_mul(u, hh);                                       // u' = u·h²
        s = fe_mul(s, hhh);                                      // s' = s·h³
        acc.x = fe_sub_both(fe_square_loose(r), hhh, u);         // x' = r² - h³ - 2u'
        acc.y = fe_sub(fe_mul_loose(loose_sub(u, acc.x), r), s); // y' = (u' - x')·r - s'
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
