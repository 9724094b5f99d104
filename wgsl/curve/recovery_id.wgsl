// The recovery id of an ECDSA signature, which with r names the point R = k·G. Bit 0 is the parity
// of R's y, and bit 1 says that its x is r + n. To negate s is to negate k, and so R.

//! import entry/thread
//! import words/words
//! operand id: one word, which starts at 0
//! operand x: of R
//! operand y: of R; its lowest word will do
//! operand negated: all ones if s has been replaced by n - s, and otherwise 0
//! operand n

fn run() {
    let parity = (word(operand_y(), 0u) ^ word(operand_negated(), 0u)) & 1u;
    let beyond = mask(!less(operand_x(), operand_n(), 0u));
    book(set_new_word(operand_id(), 0u, parity | (beyond & 2u)));
}
