// SHA-256's compression function, on big-endian words.

const ROUND_CONSTANTS = array<u32, 64>(
    0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
    0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
    0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu, 0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
    0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u, 0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u,
    0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
    0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
    0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
    0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u,
);

// SHA-256's working variables a..d and e..h.
struct State {
    first: vec4<u32>,
    second: vec4<u32>,
}

const INITIAL = State(
    vec4(0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au),
    vec4(0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u),
);

fn rotate(x: u32, n: u32) -> u32 {
    return (x >> n) | (x << (32u - n));
}

fn small_sigma0(x: u32) -> u32 {
    return rotate(x, 7u) ^ rotate(x, 18u) ^ (x >> 3u);
}

fn small_sigma1(x: u32) -> u32 {
    return rotate(x, 17u) ^ rotate(x, 19u) ^ (x >> 10u);
}

// Step 3, given K_t + W_t.
fn after_round(s: State, input: u32) -> State {
    let a = s.first.x;
    let e = s.second.x;
    let t1 = s.second.w + (rotate(e, 6u) ^ rotate(e, 11u) ^ rotate(e, 25u)) + ((e & s.second.y) ^ (~e & s.second.z)) + input;
    let t2 = (rotate(a, 2u) ^ rotate(a, 13u) ^ rotate(a, 22u)) + ((a & s.first.y) ^ (a & s.first.z) ^ (s.first.y & s.first.z));
    return State(vec4(t1 + t2, s.first.xyz), vec4(s.first.w + t1, s.second.xyz));
}

// FIPS 180-4, section 6.2.2. Round t is 16·quarter + j, and w[j] holds W_t. Every index into an
// array is a constant, so that it needs no memory.
fn compress(before: State, block: array<u32, 16>) -> State {
    var w = block;
    var s = before;
    for (var quarter = 0u; quarter < 4u; quarter++) {
        for (var j = 0u; j < 16u; j++) { // unroll
            let k = vec4(ROUND_CONSTANTS[j], ROUND_CONSTANTS[16u + j], ROUND_CONSTANTS[32u + j], ROUND_CONSTANTS[48u + j]);
            s = after_round(s, k[quarter] + w[j]);
            w[j] += small_sigma0(w[(j + 1u) % 16u]) + w[(j + 9u) % 16u] + small_sigma1(w[(j + 14u) % 16u]); // step 1: W_(t+16)
        }
    }
    return State(before.first + s.first, before.second + s.second); // step 4
}
