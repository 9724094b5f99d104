// A hedged nonce, before its reduction: the one-step key derivation of NIST SP 800-56C,
//
//     SHA-256(1 ‖ M) ‖ SHA-256(2 ‖ M) ‖ ···,    M = seed ‖ key ‖ index ‖ digest,
//
// where each piece is a whole number of big-endian words. internal/arith/dss has the same on the host.

//! import entry/thread
//! import dss/sha256
//! operand nonce: whole blocks of 8 words, which start at 0
//! operand seed
//! operand key
//! operand index
//! operand digest

// The n-th of M's four pieces, from 1.
fn piece(n: u32) -> Num {
    var x = operand_seed();
    switch n {
        case 2u: { x = operand_key(); }
        case 3u: { x = operand_index(); }
        case 4u: { x = operand_digest(); }
        default: {}
    }
    return x;
}

fn run() {
    let nonce = operand_nonce();
    // In words: the counter and M, and the same with SHA-256's padding of three words or more.
    let length = 1u + operand_seed().words + operand_key().words + operand_index().words + operand_digest().words;
    let padded = (length + 3u + 15u) / 16u * 16u;
    for (var counter = 1u; 8u * counter <= nonce.words; counter++) {
        // The padded message passes through a block, a word at a time.
        var state = INITIAL;
        var block = array<u32, 16>();
        var source = 0u;
        var left = 0u; // words of that piece
        for (var i = 0u; i < padded; i++) {
            var next = select(0u, 0x80000000u, i == length) | select(0u, 32u * length, i == padded - 1u);
            if i == 0u {
                next = counter;
            } else if i < length {
                if left == 0u {
                    source++;
                    left = piece(source).words;
                }
                left--;
                next = word(piece(source), left);
            }
            block[i % 16u] = next;
            if i % 16u == 15u {
                state = compress(state, block);
            }
        }
        for (var i = 0u; i < 4u; i++) {
            set_word(nonce, nonce.words + 7u - 8u * counter - i, state.first[i]);
            set_word(nonce, nonce.words + 3u - 8u * counter - i, state.second[i]);
        }
    }
    check_in(nonce);
}
