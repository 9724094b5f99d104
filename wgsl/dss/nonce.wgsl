// A hedged nonce, before its reduction: the one-step key derivation of NIST SP 800-56C,
//
//     SHA-256(1 ‖ M) ‖ SHA-256(2 ‖ M) ‖ ···,    M = seed ‖ key ‖ index ‖ digest,
//
// where each piece is a whole number of big-endian words. internal/arith/dss has the same on the host.

//! import entry/thread
//! import sha2/sha256
//! operand nonce: whole blocks of 8 words, which start at 0
//! operand seed
//! operand key
//! operand index
//! operand digest

fn run() {
    let nonce = operand_nonce();
    let seed = operand_seed();
    let key = operand_key();
    let index = operand_index();
    let digest = operand_digest();
    // Where each piece ends, in words, after the counter. SHA-256's padding has three words or more.
    let seed_end = 1u + seed.words;
    let key_end = seed_end + key.words;
    let index_end = key_end + index.words;
    let length = index_end + digest.words;
    let padded = (length + 3u + 15u) / 16u * 16u;

    for (var counter = 1u; 8u * counter <= nonce.words; counter++) {
        var state = INITIAL;
        for (var start = 0u; start < padded; start += 16u) {
            var block = array<u32, 16>();
            for (var j = 0u; j < 16u; j++) { // unroll
                let i = start + j;
                block[j] = (counter & mask(i == 0u))
                    | word(seed, seed_end - 1u - i) | word(key, key_end - 1u - i)
                    | word(index, index_end - 1u - i) | word(digest, length - 1u - i)
                    | (0x80000000u & mask(i == length)) | ((32u * length) & mask(i == padded - 1u));
            }
            state = compress(state, block);
        }
        set_four_words(nonce, nonce.words + 4u - 8u * counter, state.first.wzyx);
        set_four_words(nonce, nonce.words - 8u * counter, state.second.wzyx);
    }
    check_in(nonce);
}
