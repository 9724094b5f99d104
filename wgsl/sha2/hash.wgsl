// One hash of SHA-2, by FIPS 180-4, for kernels that serve several. All strings are big-endian words.
//
// The digest of a string is digest_of the initial_state, once that has absorbed each of the string's
// padded_blocks. The family's file defines State, initial_state, absorb and state_word.

//! import $family
//! constant BLOCK_WORDS
//! constant DIGEST_WORDS: at most half of a block

alias Block = array<u32, BLOCK_WORDS>;
alias Digest = array<u32, DIGEST_WORDS>;

// Section 5.1. The padding is a byte 0x80, zeros, and the length in an eighth of a block.
fn padded_blocks(bytes: u32) -> u32 {
    const BLOCK_BYTES = 4u * BLOCK_WORDS;
    return (bytes + BLOCK_BYTES / 8u) / BLOCK_BYTES + 1u;
}

// What the padding sets in word i of a string of under 2^29 bytes.
fn padding(bytes: u32, i: u32) -> u32 {
    let mark = (0x80000000u >> (bytes % 4u * 8u)) & mask(i == bytes / 4u);
    return mark | ((8u * bytes) & mask(i == BLOCK_WORDS * padded_blocks(bytes) - 1u));
}

// The state's leftmost words.
fn digest_of(state: State) -> Digest {
    var digest = Digest();
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        digest[j] = state_word(state, j);
    }
    return digest;
}
