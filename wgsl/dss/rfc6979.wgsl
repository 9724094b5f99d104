// The deterministic nonce of RFC 6979, section 3.2, with SHA-256. internal/arith/dss has the same on
// the host. Its time shows how many candidates were thrown away, and nothing else.

//! import entry/thread
//! import words/words
//! import dss/sha256
//! operand k: the nonce, as long as the order; it starts at 0
//! operand t: scratch, of enough blocks of 8 words for the order's bits; it starts at 0
//! operand order
//! operand key
//! operand digest: below the order
//! argument bits: of the order
//! argument fault: the failure if no candidate is in range

// Each is in range with a chance of at least a half.
const MOST_CANDIDATES = 128u;

const INNER_PAD = 0x36363636u;
const OUTER_PAD = 0x5c5c5c5cu;

// What follows V in a message: the first `bytes` bytes of marker ‖ key ‖ digest.
struct Tail {
    marker: u32,
    bytes: u32,
}

const NO_TAIL = Tail(0u, 0u);

fn number_bytes() -> u32 {
    return (argument_bits() + 7u) / 8u;
}

// Word i of a string of bytes that holds x, up to the byte before `end`, and is otherwise zero.
fn placed(x: Num, end: u32, i: u32) -> u32 {
    return bits_at(x, 8i * (i32(end) - 4i * i32(i) - 4i));
}

fn halves_block(first: State, second: State) -> array<u32, 16> {
    var block = array<u32, 16>();
    for (var j = 0u; j < 4u; j++) { // unroll
        block[j] = first.first[j];
        block[4u + j] = first.second[j];
        block[8u + j] = second.first[j];
        block[12u + j] = second.second[j];
    }
    return block;
}

// SHA-256((K ⊕ pad) ‖ V ‖ tail). K fills half of block 0, and V ‖ tail begins with block 1.
fn keyed_hash(k: State, pad: u32, v: State, tail: Tail) -> State {
    const V_END = 64u + 32u;
    let length = V_END + tail.bytes;
    let blocks = (length + 9u + 63u) / 64u; // with the padding: a byte 0x80, and the length in 8 bytes
    let pads = State(vec4(pad), vec4(pad));
    var state = INITIAL;
    for (var n = 0u; n < blocks; n++) {
        var block = array<u32, 16>();
        if n == 0u {
            block = halves_block(State(k.first ^ pads.first, k.second ^ pads.second), pads);
        } else if n == 1u {
            block = halves_block(v, State(vec4(tail.marker << 24u, 0u, 0u, 0u), vec4(0u)));
        }
        if tail.bytes > 1u {
            for (var j = 0u; j < 16u; j++) { // unroll
                block[j] |= placed(operand_key(), length - number_bytes(), 16u * n + j) | placed(operand_digest(), length, 16u * n + j);
            }
        }
        for (var j = 0u; j < 16u; j++) { // unroll
            block[j] |= mask(16u * n + j == length / 4u) & (0x80000000u >> (length % 4u * 8u));
        }
        block[15] |= mask(n == blocks - 1u) & (8u * length);
        state = compress(state, block);
    }
    return state;
}

// HMAC_K(V ‖ tail), by RFC 2104.
fn mac(k: State, v: State, tail: Tail) -> State {
    var hash = v;
    for (var outer = 0u; outer < 2u; outer++) { // one call, since drivers inline it
        let rest = Tail(tail.marker * (1u - outer), tail.bytes * (1u - outer));
        hash = keyed_hash(k, select(INNER_PAD, OUTER_PAD, outer == 1u), hash, rest);
    }
    return hash;
}

// Step h.2: T is as many further values of V as it takes. It returns the last.
fn generate(t: Num, k: State, before: State) -> State {
    var v = before;
    for (var top = t.words; top > 0u; top -= 8u) {
        v = mac(k, v, NO_TAIL);
        for (var j = 0u; j < 4u; j++) { // unroll
            set_word(t, top - 1u - j, v.first[j]);
            set_word(t, top - 5u - j, v.second[j]);
        }
    }
    return v;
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
    var v = State(vec4(0x01010101u), vec4(0x01010101u)); // b
    var k = State();                                     // c
    var found = false;
    // Pass 0 is d and e, and pass 1 is f and g. A later one follows a candidate that was out of range.
    for (var n = 0u; n <= MOST_CANDIDATES && !found; n++) {
        k = mac(k, v, Tail(u32(n == 1u), select(1u, 1u + 2u * number_bytes(), n < 2u)));
        v = mac(k, v, NO_TAIL);
        if n > 0u {
            v = generate(t, k, v);
            found = take_candidate(nonce, t);
        }
    }
    fail_if(!found, argument_fault());
    check_in(nonce);
    check_in(t);
}
