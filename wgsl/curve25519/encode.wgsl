// Takes a point out, by RFC 8032, section 5.1.2. One that has left the curve shows a fault, and
// fails its item.

//! import curve25519/edwards
//! import curve/invert
//! slot point
//! operand encoding: y, and in bit 255 the lowest bit of x; it starts at 0
//! operand x: starts at 0
//! argument off_curve: the failure

fn denominator() -> Fe {
    return load_point(slot_point()).z;
}

fn finish(inverse: Fe) {
    let p = load_point(slot_point());
    let affine = point_of(fe_mul(p.x, inverse), fe_mul(p.y, inverse));
    fail_if(!on_curve(affine), argument_off_curve());

    let encoding = operand_encoding();
    fe_write(operand_x(), affine.x);
    fe_write(encoding, affine.y);
    check_out(encoding);
    set_word(encoding, 7u, word(encoding, 7u) | (word(operand_x(), 0u) << 31u));
    check_in(encoding);
}
