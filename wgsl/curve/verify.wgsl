// ECDSA's scalars for verification, modulo the group's order: step 4 of SEC 1, section 4.1.4.
// Key recovery needs the same quotients, with r and s exchanged.

//! import curve/invert
//! operand e: the digest
//! operand r
//! operand s
//! operand u1: for the generator
//! operand u2: for the public key

fn denominator() -> Fe {
    return fe_read(operand_s());
}

fn finish(s_inverse: Fe) {
    fe_write(operand_u1(), fe_mul(s_inverse, fe_read(operand_e()))); // u1 = e/s
    fe_write(operand_u2(), fe_mul(s_inverse, fe_read(operand_r()))); // u2 = r/s
}
