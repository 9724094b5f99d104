// Completes a signature: steps 5 and 6 of RFC 8032, section 5.1.6.

//! import entry/thread
//! import curve25519/scalar
//! operand first_half: of the signature; it starts at 0, as does the other
//! operand second_half
//! operand commitment: R
//! operand r: the nonce, below L
//! operand k: the challenge
//! operand s: the key's scalar

fn run() {
    let ks = fe_mul(scalar_read(operand_k()), scalar_read(operand_s()));
    fe_write(operand_second_half(), fe_add(fe_read(operand_r()), ks)); // S = r + k·s mod L
    assign(operand_first_half(), operand_commitment());
    check_in(operand_first_half());
}
