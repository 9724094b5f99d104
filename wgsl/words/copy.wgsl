// Copies a number into another.

//! import entry/thread
//! import words/words
//! operand to
//! operand from

fn run() {
    assign(operand_to(), operand_from());
}
