// The first step of every job. It turns each item's record into words, laid out so that
// neighbouring threads touch neighbouring addresses.

fn run() {
    let record = operand(0u);
    let inputs = operand(1u);
    for (var i = 0u; i < record.words; i++) {
        set_word(inputs, record.words - 1u - i, swap_bytes(word(record, i)));
    }
}
