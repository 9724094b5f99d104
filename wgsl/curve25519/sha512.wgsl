// digest = SHA-512(first ‖ second ‖ message), by FIPS 180-4. Each string is given as the number
// that has it for its little-endian bytes. The time depends on the lengths alone.
//
// The table holds the initial hash value and then the round constants, the low word of each first.
// Each part has a copy of its own, so that no damaged constant can make two hashes wrong alike.

//! import entry/thread
//! import stream/bytes
//! import $product
//! operand digest: starts at 0
//! operand first
//! operand second
//! operand message: has only zeros beyond its length
//! operand bytes: the message's length

const STATE_DOUBLES = 8u;
const HASH_ROUNDS = 80u;

fn tabled_double(n: u32) -> Double {
    let cell = table[(part * (STATE_DOUBLES + HASH_ROUNDS) + n) / 2u];
    let pair = select(cell.xy, cell.zw, n % 2u == 1u);
    return double(pair.x, pair.y);
}

// The functions of sections 3.2 and 4.1.3. No n is a multiple of 32.
fn rotate_right(x: Double, n: u32) -> Double {
    let lower = select(low(x), high(x), n > 32u);
    let upper = select(high(x), low(x), n > 32u);
    let shift = n % 32u;
    return double((lower >> shift) | (upper << (32u - shift)), (upper >> shift) | (lower << (32u - shift)));
}

fn big_sigma(x: Double, a: u32, b: u32, c: u32) -> Double {
    return rotate_right(x, a) ^ rotate_right(x, b) ^ rotate_right(x, c);
}

fn small_sigma(x: Double, a: u32, b: u32, shift: u32) -> Double {
    return rotate_right(x, a) ^ rotate_right(x, b) ^ double(low(rotate_right(x, shift)), high(x) >> shift);
}

// Section 6.4.2. Sixteen rounds are written out, so that every index is a constant.
fn compress(before: array<Double, 8>, block: array<Double, 16>) -> array<Double, 8> {
    var w = block;
    var s = before; // a..h
    for (var t = 0u; t < HASH_ROUNDS; t += 16u) {
        if t > 0u { // step 1
            for (var j = 0u; j < 16u; j++) { // unroll
                let near = double_add(w[j], small_sigma(w[(j + 1u) % 16u], 1u, 8u, 7u));
                let far = double_add(w[(j + 9u) % 16u], small_sigma(w[(j + 14u) % 16u], 19u, 61u, 6u));
                w[j] = double_add(near, far);
            }
        }
        for (var j = 0u; j < 16u; j++) { // unroll
            let choice = (s[4] & s[5]) ^ (~s[4] & s[6]); // step 3
            let majority = (s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]);
            let given = double_add(tabled_double(STATE_DOUBLES + t + j), w[j]);
            let t1 = double_add(double_add(s[7], given), double_add(big_sigma(s[4], 14u, 18u, 41u), choice));
            let t2 = double_add(big_sigma(s[0], 28u, 34u, 39u), majority);
            s = array(double_add(t1, t2), s[0], s[1], s[2], double_add(s[3], t1), s[4], s[5], s[6]);
        }
    }
    for (var j = 0u; j < 8u; j++) { // unroll
        s[j] = double_add(s[j], before[j]); // step 4
    }
    return s;
}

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

    var state = array<Double, 8>();
    for (var j = 0u; j < 8u; j++) { // unroll
        state[j] = tabled_double(j);
    }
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
