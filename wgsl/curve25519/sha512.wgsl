// digest = SHA-512(first ‖ second ‖ message), by FIPS 180-4. Each string is given as the number
// that has it for its little-endian bytes. The time depends on the lengths alone.

//! import entry/thread
//! import stream/bytes
//! import sha2/sha512
//! operand digest: starts at 0
//! operand first
//! operand second
//! operand message: has only zeros beyond its length
//! operand bytes: the message's length

// Big-endian word i of the whole string, which has so many bytes, with the bit that ends it.
fn padded_word(i: u32, bytes: u32) -> u32 {
    let in_second = i - operand_first().words;
    let in_message = in_second - operand_second().words;
    let given = word(operand_first(), i) | word(operand_second(), in_second) | word(operand_message(), in_message);
    return swap_bytes(given | (mask(i == bytes / 4u) & (0x80u << (bytes % 4u * 8u))));
}

fn run() {
    // A damaged length must not make the loop run for hours.
    let message_bytes = min(word(operand_bytes(), 0u), 4u * operand_message().words);
    let bytes = 4u * (operand_first().words + operand_second().words) + message_bytes;
    let blocks = (bytes + 17u + 127u) / 128u; // with the padding of section 5.1.2

    var state = initial_state();
    for (var n = 0u; n < blocks; n++) {
        var block = array<Double, 16>();
        for (var j = 0u; j < 16u; j++) { // unroll
            block[j] = double(padded_word(32u * n + 2u * j + 1u, bytes), padded_word(32u * n + 2u * j, bytes));
        }
        block[15] |= double(mask(n == blocks - 1u) & (8u * bytes), 0u);
        state = compress(state, block);
    }

    let digest = operand_digest();
    for (var j = 0u; j < 8u; j++) { // unroll
        set_word(digest, 2u * j, swap_bytes(high(state[j])));
        set_word(digest, 2u * j + 1u, swap_bytes(low(state[j])));
    }
    check_in(digest);
}
