// Replaces a scalar k < n by the smaller of k and n - k. The word above the result is all ones
// if that was n - k. The multiples met on the way to a scalar below n/2 cannot wrap round the
// group, which is what rules out the exceptional cases of point addition.

//! import entry/thread
//! import words/words
//! operand result: has a word more than n, and starts at 0
//! operand k
//! operand n

fn run() {
    let result = operand_result();
    let k = operand_k();
    let folded = Num(result.at, result.stride, result.words - 1u);
    _ = subtract(folded, operand_n(), k, 0u, ~0u);
    let negated = mask(less(folded, k, 0u));
    for (var i = 0u; i < folded.words; i++) {
        set_word(folded, i, (word(folded, i) & negated) | (word(k, i) & ~negated));
    }
    set_word(result, folded.words, negated);
    check_in(result);
}
