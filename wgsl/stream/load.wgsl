// The first step of every program. It turns each item's record into words, laid out so that
// neighbouring threads touch neighbouring addresses.

//! import entry/thread
//! import stream/bytes
//! operand record: as the host wrote it, in big-endian bytes
//! operand inputs: all the program's inputs, end to end

fn run() {
    book(set_reversed(operand_inputs(), operand_record(), ~0u));
}
