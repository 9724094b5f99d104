// z = y, unless y is 1. It is one step of the search in internal/arith/prime/strong.go, and whether
// z changes is secret.

//! import entry/thread
//! import words/words
//! operand z
//! operand y
//! operand one

fn run() {
    let z = operand_z();
    let y = operand_y();
    let stays = mask(equal(y, operand_one()));
    check_out(z);
    for (var i = 0u; i < z.words; i++) {
        set_word(z, i, (word(z, i) & stays) | (word(y, i) & ~stays));
    }
    check_in(z);
}
