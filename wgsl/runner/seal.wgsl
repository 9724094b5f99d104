// The last step of every job. It writes each item's record: the result in big-endian bytes,
// the status, and a checksum that ties both to this dispatch and this item.
// internal/run/engine/record.go reads it.

const SEALED = 0x5ea10000u;  // no status is 0, so cleared memory never reads as success
const INCOMPLETE = 0x8000u;

// For a fixed word this permutes the sums, so a change to any one word changes the checksum.
fn absorb(sum: u32, value: u32) -> u32 {
    let mixed = (sum ^ value) * 0x9e3779b1u;
    return (mixed << 13u) | (mixed >> 19u);
}

fn run() {
    let result = operand(0u);
    let record = operand(1u);
    let expected_tally = job.args[0].x;
    let census_at = job.args[0].y;

    let flags = memory[job.status + item] | (INCOMPLETE & mask(atomicLoad(&tally.stamps[item]) != expected_tally));
    let keep = mask(flags == 0u); // a failed result never leaves the device
    var sum = absorb(job.stamp, item);
    for (var i = 0u; i < result.words; i++) {
        let value = swap_bytes(word(result, result.words - 1u - i)) & keep;
        set_word(record, i, value);
        sum = absorb(sum, value);
    }
    set_word(record, result.words, SEALED | flags);
    set_word(record, result.words + 1u, absorb(sum, SEALED | flags));
    if item == 0u {
        memory[census_at] = ~atomicLoad(&tally.resident);
    }
}
