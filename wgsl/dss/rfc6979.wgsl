// The deterministic nonce of RFC 6979, section 3.2, with a hash of SHA-2. internal/arith/dss has the same
// on the host. Its time shows how many candidates were thrown away, and nothing else.

//! import entry/thread
//! import words/words
//! import sha2/hash
//! operand k: the nonce, as long as the order; it starts at 0
//! operand t: scratch, of enough whole digests for the order's bits; it starts at 0
//! operand order
//! operand key: in no more bytes than the order
//! operand digest: below the order
//! argument bits: of the order
//! argument fault: the failure if no candidate is in range

// Each is in range with a chance of at least a half.
const MOST_CANDIDATES = 128u;

const INNER_PAD = 0x36363636u;
const OUTER_PAD = 0x5c5c5c5cu;

// What follows V in a message: by its length in bytes, nothing, the marker, or marker ‖ key ‖ digest.
struct Tail {
    marker: u32,
    bytes: u32,
}

fn number_bytes() -> u32 {
    return (argument_bits() + 7u) / 8u;
}

// Word i of a string of bytes that holds x, up to the byte before `end`, and is otherwise zero.
fn placed(x: Num, end: u32, i: u32) -> u32 {
    return bits_at(x, 8i * (i32(end) - 4i * i32(i) - 4i));
}

// Hash((K ⊕ pad) ‖ V ‖ tail). K ⊕ pad is block 0, and V ‖ tail begins with block 1.
fn keyed_hash(k: Digest, pad: u32, v: Digest, tail: Tail) -> Digest {
    let length = 4u * (BLOCK_WORDS + DIGEST_WORDS) + tail.bytes;
    var state = initial_state();
    for (var n = 0u; n < padded_blocks(length); n++) {
        var block = Block();
        for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
            block[j] = (k[j] & mask(n == 0u)) | (v[j] & mask(n == 1u));
        }
        block[DIGEST_WORDS] = (tail.marker << 24u) & mask(n == 1u);
        if n > 0u && tail.bytes > 1u {
            for (var j = 0u; j < BLOCK_WORDS; j++) { // unroll
                let i = BLOCK_WORDS * n + j;
                block[j] |= placed(operand_key(), length - number_bytes(), i) | placed(operand_digest(), length, i);
            }
        }
        for (var j = 0u; j < BLOCK_WORDS; j++) { // unroll
            block[j] ^= (pad & mask(n == 0u)) | padding(length, BLOCK_WORDS * n + j);
        }
        state = absorb(state, block);
    }
    return digest_of(state);
}

// HMAC_K(V ‖ tail), by RFC 2104.
fn mac(k: Digest, v: Digest, tail: Tail) -> Digest {
    var hash = v;
    for (var outer = 0u; outer < 2u; outer++) { // one call, since drivers inline it
        let rest = Tail(tail.marker * (1u - outer), tail.bytes * (1u - outer));
        hash = keyed_hash(k, select(INNER_PAD, OUTER_PAD, outer == 1u), hash, rest);
    }
    return hash;
}

// Makes V digest number i of the string T.
fn append(t: Num, i: u32, v: Digest) {
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        set_word(t, t.words - 1u - (DIGEST_WORDS * i + j), v[j]);
    }
}

// Step h.3: nonce = bits2int(T). It returns whether that is in 1..order-1.
fn take_candidate(nonce: Num, t: Num) -> bool {
    for (var i = 0u; i < nonce.words; i++) {
        set_word(nonce, i, bits_at(t, i32(32u * (t.words + i) - argument_bits())));
    }
    return less(nonce, operand_order(), 0u) & !equal(nonce, ZERO);
}

fn run() {
    let nonce = operand_k();
    let t = operand_t();
    var v = Digest();
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        v[j] = 0x01010101u; // b
    }
    var k = Digest(); // c

    // Pass 0 is d and e. Pass 1 is f, g and h, and a later one follows a candidate that was out of range.
    // The HMACs of a pass share one call of mac:
    //
    //     0:     K = HMAC_K(V ‖ tail)
    //     1:     V = HMAC_K(V)
    //     2...:  V = HMAC_K(V), and T = T ‖ V        step h.2, which pass 0 lacks
    var found = false;
    for (var n = 0u; n <= MOST_CANDIDATES && !found; n++) {
        let tail = Tail(u32(n == 1u), select(1u, 1u + 2u * number_bytes(), n < 2u));
        let macs = 2u + select(0u, t.words / DIGEST_WORDS, n > 0u);
        for (var m = 0u; m < macs; m++) {
            let hash = mac(k, v, Tail(tail.marker * u32(m == 0u), tail.bytes * u32(m == 0u)));
            if m == 0u {
                k = hash;
            } else {
                v = hash;
            }
            if m >= 2u {
                append(t, m - 2u, v);
            }
        }
        if n > 0u {
            found = take_candidate(nonce, t);
        }
    }
    fail_if(!found, argument_fault());
    check_in(nonce);
    check_in(t);
}
