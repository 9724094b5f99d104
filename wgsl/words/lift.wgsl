// Hensel lifting. For odd o it finds the q < 2^k with x + q·o = goal mod 2^k, and adds q·o to
// x. A round is a word of q. k is public, and is given as the mask 2^k - 1.
//
// If x < o, that joins a residue mod o and one mod 2^k into the residue mod o·2^k. With x = 0
// and goal = 1, q is 1/o mod 2^k.

//! import entry/thread
//! import words/words
//! import words/accumulate
//! operand x: has the words of o·2^k
//! operand q
//! operand o
//! operand goal
//! operand low_bits: 2^k - 1

fn run() {
    let x = operand_x();
    let q = operand_q();
    let o = operand_o();
    let goal = operand_goal();
    let low_bits = operand_low_bits();
    let inverse = word_inverse(word(o, 0u));
    check_out(x);
    check_out(q);
    for (var i = dispatch.first; i < dispatch.last; i++) {
        let digit = ((word(goal, i) - word(x, i)) * inverse) & word(low_bits, i);
        set_word(q, i, digit);
        accumulate(x, o, digit, i);
    }
    check_in(x);
    check_in(q);
}
