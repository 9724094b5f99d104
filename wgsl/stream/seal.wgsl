// The step after a program's own. It writes each item's record: the result in big-endian bytes,
// the status, and a checksum that ties both to this dispatch and this item's place.
// internal/run/stream/record.go reads it.

//! import entry/thread
//! import stream/bytes
//! operand result: the program's output
//! operand record: two words longer; it lies beyond the part of `memory` that the ledger covers
//! argument stamps: what each item's stamps add up to if every step has run to its end

const SEALED = 0x5ea10000u; // its halves differ, so cleared memory reads as no status at all
const INCOMPLETE = 0x8000u;

fn run() {
    let result = operand_result();
    let record = operand_record();
    let missed = mask(atomicLoad(&tally.items[item]) != argument_stamps());
    let failure = atomicLoad(&tally.items[dispatch.stride + item]) | (missed & (INCOMPLETE * BOTH_HALVES));
    let keep = mask(failure == 0u); // a failed result never leaves the device

    var checksum = dispatch.stamp + set_reversed(Num(record.at, record.stride, result.words), result, keep);
    checksum += set_new_word(record, result.words, SEALED ^ failure);
    set_word(record, result.words + 1u, checksum);
}
