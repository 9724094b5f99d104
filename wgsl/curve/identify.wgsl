// Fails the item unless a point has a given x, and a y of a given parity. No other point has both.

//! import entry/thread
//! import words/words
//! operand x
//! operand y: its lowest word will do
//! operand wanted_x
//! operand parity: in its lowest bit
//! argument other: the failure

fn run() {
    let wrong_parity = (word(operand_y(), 0u) ^ word(operand_parity(), 0u)) & 1u;
    fail_if(wrong_parity != 0u || !equal(operand_x(), operand_wanted_x()), argument_other());
}
