// The first step of every program. It turns each item's record into words, laid out so that
// neighbouring threads touch neighbouring addresses.

//! import entry/thread
//! import stream/bytes
//! operand record: as the host wrote it, in big-endian bytes
//! operand inputs: all the program's inputs, end to end

fn run() {
    let record = operand_record();
    let inputs = operand_inputs();
    var change = 0u;
    for (var i = 0u; i < record.words; i++) {
        change += set_new_word(inputs, record.words - 1u - i, swap_bytes(word(record, i)));
    }
    book(change);
}
