// Fills the table of curve/multiples, with no inversion.
//
// Each multiple comes from the one before, and its z is that one's times a factor. On the way up, the
// factor waits in the entry's third element. On the way down, the product of the later factors brings
// each multiple to the last one's z.

//! import entry/thread
//! import curve/multiples
//! expects BETA
//! slot point: P, affine
//! slot multiples: the result

fn run() {
    let slot = slot_multiples();
    let p = load_affine(slot_point());
    var acc = Jacobian(p.x, p.y, FE_ONE);
    store_point(slot, 0u, acc);
    acc = point_double(acc);
    store_point(slot, 1u, acc);
    for (var j = 3u; j <= ENTRIES; j++) { // acc is (j - 1)·P, and so neither P nor -P
        let paired = pair_affine(acc, p);
        acc = chord(paired, 0u);
        store_point(slot, j - 1u, Jacobian(acc.x, acc.y, paired.h));
    }

    var scale = FE_ONE; // the last z, over that of j·P
    for (var j = ENTRIES; j > 0u; j--) {
        let at = entry_of(j);
        let squared = fe_square(scale);
        let x = fe_mul(load(slot, at), squared);
        store(slot, at, x);
        store(slot, at + 1u, fe_mul(load(slot, at + 1u), fe_mul(squared, scale)));
        scale = fe_mul(load(slot, at + 2u), scale);
        store(slot, at + 2u, fe_mul(BETA, x));
    }
    store(slot, DENOMINATOR, scale);
    check_in_slot(slot);
}
