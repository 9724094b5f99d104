// Fails the item unless two numbers are equal.

//! import entry/thread
//! import words/words
//! operand x
//! operand y
//! argument unequal: the failure

fn run() {
    fail_if(!equal(operand_x(), operand_y()), argument_unequal());
}
