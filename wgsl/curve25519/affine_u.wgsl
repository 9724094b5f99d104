// Takes a point of the Montgomery curve out, as u = x/z.

//! import curve25519/rung
//! import curve/invert
//! slot rung
//! operand u: starts at 0

fn denominator() -> Fe {
    return load_rung(slot_rung(), 0u).z;
}

fn finish(inverse: Fe) {
    fe_write(operand_u(), fe_mul(load_rung(slot_rung(), 0u).x, inverse));
}
