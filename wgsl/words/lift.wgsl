// Hensel lifting. For odd o it finds the q < 2^k with x + q·o = goal mod 2^k, and adds q·o to
// x. A unit is a word of q. k is public, and is given as the mask 2^k - 1.
//
// If x < o, that joins a residue mod o and one mod 2^k into the residue mod o·2^k. With x = 0
// and goal = 1, q is 1/o mod 2^k.

fn run() {
    let x = operand(0u);
    let q = operand(1u);
    let o = operand(2u);
    let goal = operand(3u);
    let low_bits = operand(4u);
    let inverse = word_inverse(word(o, 0u));
    for (var i = job.first; i < job.last; i++) {
        let digit = ((word(goal, i) - word(x, i)) * inverse) & word(low_bits, i);
        set_word(q, i, digit);
        accumulate(x, o, digit, i);
    }
}
