// ECDSA's signature, modulo the group's order n. The steps are those of SEC 1, section 4.1.3.

//! import curve/invert
//! operand k: the nonce
//! operand x: of the point k·G
//! operand e: the digest
//! operand d: the private key
//! operand r
//! operand s
//! argument unlucky: the failure if r or s is zero

fn denominator() -> Fe {
    return fe_read(operand_k());
}

fn finish(k_inverse: Fe) {
    let r = fe_read(operand_x());                 // step 3: r = x mod n
    let rd = fe_mul(r, fe_read(operand_d()));
    let sum = fe_add(fe_read(operand_e()), rd);
    let s = fe_mul(k_inverse, sum);               // step 6: s = (e + r·d)/k
    fail_if((fe_is_zero(r) | fe_is_zero(s)) != 0u, argument_unlucky());
    fe_write(operand_r(), r);
    fe_write(operand_s(), s);
}
