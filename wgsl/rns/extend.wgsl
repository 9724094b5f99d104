// Base extension: from a number's residues in one base to those in the other.
//
// There are two bases, A and B, of LANES primes each. Lane i holds the residues modulo the
// i-th prime of both. internal/arith/rns builds the tables, and checks the bounds named here.

//! import entry/lanes_workgroup
//! import words/words
//! import rns/residue
//! expects GROUP LANES
//! constant QUADS: LANES / 4

const A = 0u;
const B = 1u;

// The extensions.
const MIXED_RADIX = 0u;
const BAJARD = 1u;
const SHENOY = 2u;
const KAWAMURA = 3u;

// What this lane knows of a base S with primes s_i and product S; T is the other base.
struct Base {
    prime: u32,         // s_i
    weight: u32,        // (S/s_i)^-1 mod s_i
    minus_range: u32,   // -S mod t_i
    range_inverse: u32, // S^-1 mod t_i
    range_word: u32,    // S mod 2^32
    offset: u32,        // Kawamura's error bound: the sum of 2^28 - s_j over the base
    minus_limb: u32,    // limb i of 2^(28·LANES) - S
}

// The table begins with these, for each base and lane. Each takes whole cells.
const BASE_CELLS = 2u;

fn base(s: u32) -> Base {
    let x = table[BASE_CELLS * (s * LANES + lane)];
    let y = table[BASE_CELLS * (s * LANES + lane) + 1u];
    return Base(x.x, x.y, x.z, x.w, y.x, y.y, y.z);
}

// The matrices, each for S = A and then S = B. Row j, column i holds:
const COFACTORS = 0u; // S/s_j mod t_i
const PREFIXES = 2u;  // s_0 ··· s_(j-1) mod t_i
const INVERSES = 4u;  // s_j^-1 mod s_i
const POWERS = 6u;    // 2^(28j) mod s_i
const LIMBS_OF = 8u;  // limb i of S/s_j
const MATRICES = 10u;
// A last column has the same modulo 2^32, which is Shenoy and Kumaresan's redundant modulus.
const REDUNDANT = LANES;

// Rows 4·quad..4·quad+3 of column i.
fn entries(matrix: u32, quad: u32, i: u32) -> vec4<u32> {
    return table[2u * LANES * BASE_CELLS + (matrix * QUADS + quad) * (LANES + 1u) + i];
}

alias Column = array<vec4<u32>, QUADS>;

fn column(matrix: u32) -> Column {
    var all = Column();
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
        all[quad] = entries(matrix, quad, lane);
    }
    return all;
}

// An item's lanes publish digits on two boards in turn, so one barrier an extension is enough.
var<workgroup> boards: array<array<u32, LANES>, 2u * GROUP / LANES>;
var<private> side: u32;

fn board() -> u32 {
    return 2u * (first_lane / LANES) + side;
}

fn wipe_workgroup(local: u32) {
    boards[board()][lane] = 0u;
    boards[board() ^ 1u][lane] = 0u;
}

fn publish(digit: u32) {
    side ^= 1u;
    boards[board()][lane] = digit;
    workgroupBarrier();
}

fn digits(quad: u32) -> vec4<u32> {
    let at = board();
    return vec4(boards[at][4u * quad], boards[at][4u * quad + 1u], boards[at][4u * quad + 2u], boards[at][4u * quad + 3u]);
}

const MOST_LANES = 254u;

// The digits, weighted by a column. It is below LANES·2^56.
fn weighted_sum(weights: Column) -> Double {
    const_assert LANES <= MOST_LANES;
    var even = double(0u, 0u);
    var odd = double(0u, 0u);
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
        let d = digits(quad);
        let w = weights[quad];
        even = double_add(double_add(even, mul_add(d.x, w.x, 0u, 0u)), mul_add(d.z, w.z, 0u, 0u));
        odd = double_add(double_add(odd, mul_add(d.y, w.y, 0u, 0u)), mul_add(d.w, w.w, 0u, 0u));
    }
    return double_add(even, odd);
}

// The same modulo 2^32.
fn redundant_sum(matrix: u32) -> u32 {
    var sum = 0u;
    for (var quad = 0u; quad < QUADS; quad++) {
        sum += dot(digits(quad), entries(matrix, quad, REDUNDANT));
    }
    return sum;
}

// Szabó and Tanaka: publishes the digits of x = d_0 + d_1·s_0 + d_2·s_0·s_1 + ···. Each digit
// needs all before it, so this takes a barrier a digit. It is exact for every x < S.
fn publish_mixed_radix(residue: u32, s: u32, prime: u32) {
    side ^= 1u;
    var rest = residue;
    for (var j = 0u; j < LANES; j++) {
        if lane == j {
            boards[board()][j] = rest;
        }
        workgroupBarrier();
        let digit = trim(boards[board()][j], prime);
        rest = mul_mod(trim(rest + prime - digit, prime), entries(INVERSES + s, j / 4u, lane)[j % 4u], prime);
    }
}

// By the Chinese remainder theorem, with the digits d_j = x·(S/s_j)^-1 mod s_j,
//
//     x = sum(d_j · S/s_j) - alpha·S,    alpha = floor(sum(d_j / s_j)) < LANES.
//
// The other three extensions differ in how they find alpha.

// Kawamura et al., as Harrison and Waldron have it: add up whole digits, and count how often
// the sum wraps at 2^28. Dividing by 2^28 for s_j loses less than (2^28 - s_j)/2^28 a digit, so
// with the offset added the estimate lies in [alpha + x/S, alpha + x/S + offset/2^28]. It is
// exact for x < S·(1 - offset/2^28).
fn kawamura_alpha(offset: u32) -> u32 {
    var sum = double(offset, 0u);
    for (var quad = 0u; quad < QUADS; quad++) { // unroll
        sum = double_add(sum, double(dot(digits(quad), vec4(1u)), 0u));
    }
    return (high(sum) << 4u) | (low(sum) >> RESIDUE_BITS);
}

fn matrix_of(method: u32, s: u32) -> u32 {
    return select(COFACTORS, PREFIXES, method == MIXED_RADIX) + s;
}

// What a residue must be multiplied by before it is extended. Callers merge that into a
// constant of their own.
fn scale(method: u32, source: Base) -> u32 {
    return select(source.weight, 1u, method == MIXED_RADIX);
}

// x, from its scaled residue in base s, as (residue in the other base, x mod 2^32). The second
// half is right only if `redundant` is set. Shenoy and Kumaresan's extension needs it as an
// input, and is then exact for every x < S. Bajard's leaves alpha out, and gives x + alpha·S.
// The weights are this lane's column of the method's matrix.
fn extend(method: u32, redundant: bool, x: vec2<u32>, s: u32, source: Base, weights: Column, other_prime: u32) -> vec2<u32> {
    if method == MIXED_RADIX {
        publish_mixed_radix(x.x, s, source.prime);
    } else {
        publish(x.x);
    }
    var low_word = 0u;
    if redundant {
        low_word = redundant_sum(matrix_of(method, s));
    }
    var alpha = 0u;
    if method == SHENOY {
        alpha = (low_word - x.y) * word_inverse(source.range_word);
    } else if method == KAWAMURA {
        alpha = kawamura_alpha(source.offset);
    }
    let sum = double_add(weighted_sum(weights), mul_add(alpha, source.minus_range, 0u, 0u));
    return vec2(reduce(fold(sum, other_prime), other_prime), low_word - alpha * source.range_word);
}
