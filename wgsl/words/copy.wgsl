// Copies a number into another.

//! import entry/thread
//! import words/words
//! operand to
//! operand from

fn run() {
    check_out(operand_to());
    assign(operand_to(), operand_from());
    check_in(operand_to());
}
