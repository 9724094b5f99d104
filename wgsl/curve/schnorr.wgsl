// BIP-340's s = k + e·d modulo the group's order n, where k is the nonce k' or n - k': the one whose
// point has an even y.

//! import entry/thread
//! import curve/field
//! operand multiplied: k', as the point was computed from it
//! operand nonce: k', derived a second time
//! operand y: of the point k'·G; its lowest word will do
//! operand e: the challenge
//! operand d: the private key
//! operand s
//! argument fault: the failure if the two nonces differ

fn run() {
    let nonce = fe_read(operand_nonce());
    let difference = fe_sub(nonce, fe_read(operand_multiplied()));
    fail_if(fe_is_zero(difference) == 0u, argument_fault());
    let odd = 0u - (word(operand_y(), 0u) & 1u);
    let k = fe_select(nonce, fe_neg(nonce), odd);
    let ed = fe_mul(fe_read(operand_e()), fe_read(operand_d()));
    fe_write(operand_s(), fe_add(k, ed));
}
