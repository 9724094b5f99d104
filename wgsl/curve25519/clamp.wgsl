// Makes a key's scalar of 256 hashed bits: step 2 of RFC 8032, section 5.1.5.

//! import entry/thread
//! operand s: is overwritten

fn run() {
    let s = operand_s();
    check_out(s);
    set_word(s, 0u, word(s, 0u) & ~7u);
    set_word(s, 7u, (word(s, 7u) & 0x7fffffffu) | 0x40000000u);
    check_in(s);
}
