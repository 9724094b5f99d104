// BIP-340's tagged hash of first ‖ second ‖ message, which have 32 bytes each.

//! import entry/thread
//! import sha2/sha256
//! operand tag: SHA-256's state after the tag's block, with its first word on top
//! operand first
//! operand second
//! operand message
//! operand sum: starts at 0

const HASHED_BITS = 1280u; // the tag's 64 bytes, and these 96

fn state_of(x: Num) -> State {
    return State(
        vec4(word(x, 7u), word(x, 6u), word(x, 5u), word(x, 4u)),
        vec4(word(x, 3u), word(x, 2u), word(x, 1u), word(x, 0u)),
    );
}

fn run() {
    var state = state_of(operand_tag());
    var head = state_of(operand_first());
    var tail = state_of(operand_second());
    for (var n = 0u; n < 2u; n++) { // one call, since drivers inline it
        var block = array<u32, 16>();
        for (var j = 0u; j < 4u; j++) { // unroll
            block[j] = head.first[j];
            block[4u + j] = head.second[j];
            block[8u + j] = tail.first[j];
            block[12u + j] = tail.second[j];
        }
        state = compress(state, block);
        head = state_of(operand_message());
        tail = State(vec4(0x80000000u, 0u, 0u, 0u), vec4(0u, 0u, 0u, HASHED_BITS)); // the padding
    }
    let sum = operand_sum();
    for (var j = 0u; j < 4u; j++) { // unroll
        set_word(sum, 7u - j, state.first[j]);
        set_word(sum, 3u - j, state.second[j]);
    }
    check_in(sum);
}
