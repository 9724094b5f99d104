// SHA-512's compression function, by FIPS 180-4.
//
// The table holds the initial hash value and then the round constants, the low word of each first.
// Each part has a copy of its own, so that no damaged constant can make two hashes wrong alike.

//! import $product

const STATE_DOUBLES = 8u;
const HASH_ROUNDS = 80u;

// The working variables a..h.
alias State = array<Double, 8>;

fn tabled_double(n: u32) -> Double {
    let cell = table[(part * (STATE_DOUBLES + HASH_ROUNDS) + n) / 2u];
    let pair = select(cell.xy, cell.zw, n % 2u == 1u);
    return double(pair.x, pair.y);
}

fn initial_state() -> State {
    var state = State();
    for (var j = 0u; j < 8u; j++) { // unroll
        state[j] = tabled_double(j);
    }
    return state;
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
fn compress(before: State, block: array<Double, 16>) -> State {
    var w = block;
    var s = before;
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
            s = State(double_add(t1, t2), s[0], s[1], s[2], double_add(s[3], t1), s[4], s[5], s[6]);
        }
    }
    for (var j = 0u; j < 8u; j++) { // unroll
        s[j] = double_add(s[j], before[j]); // step 4
    }
    return s;
}
