// Montgomery multiplication in a residue number system, with R = A: Algorithm 2 of Szerwinski
// and Güneysu. A number is one cell: its residues in base A, in base B, and modulo 2^32.
//
// The first extension returns q < LANES·A at worst (Bajard's). For factors below (LANES + 1)·m,
// or one of them below 2^bits, and A >= (LANES + 1)^2 · 2^bits, the product is
//
//     (x·y + q·m) / A  <  m + LANES·m,
//
// so the bound holds again. B exceeds it by far, as the second extension needs.

//! import rns/extend
//! expects acc factor modulus LANES
//! constant FIRST_EXTENSION: from base A to base B
//! constant SECOND_EXTENSION: and back
//! constant KEEPS_COLUMNS: whether a lane has the registers for `kept`
//! argument shares_factor: the failure of a modulus that a prime of A divides

const KEEPS_REDUNDANT = SECOND_EXTENSION == SHENOY;

var<private> a: Base;
var<private> b: Base;
var<private> minus_inverse: u32; // -1/m mod a_i, scaled for the first extension
var<private> range_inverse: u32; // 1/A mod b_i, scaled for the second

// Small bases leave room in registers for the two columns that every product needs.
var<private> kept: array<Column, 2>;

fn weights(method: u32, s: u32) -> Column {
    if KEEPS_COLUMNS != 0u {
        return kept[s];
    }
    return column(matrix_of(method, s));
}

// From limbs of 28 bits, one in each lane, to residues.
fn enter() {
    publish(acc[0].x);
    for (var s = A; s <= B; s++) {
        let prime = base(s).prime;
        acc[0] = vec4(acc[0].y, reduce(fold(weighted_sum(column(POWERS + s)), prime), prime), 0u, 0u);
    }
    acc[0].z = digits(0u).x | (digits(0u).y << RESIDUE_BITS);
}

// If a prime of A divides m there is no such inverse. The host then builds other bases.
fn prepare() {
    a = base(A);
    b = base(B);
    if KEEPS_COLUMNS != 0u {
        kept = array(column(matrix_of(FIRST_EXTENSION, A)), column(matrix_of(SECOND_EXTENSION, B)));
    }
    fail_if(modulus[0].x == 0u, argument_shares_factor());
    var power = 1u;
    for (var bit = RESIDUE_BITS; bit > 0u; bit--) { // Fermat: m^(a_i - 2)
        power = mul_mod(power, power, a.prime);
        power = mul_mod(power, select(1u, modulus[0].x, (((a.prime - 2u) >> (bit - 1u)) & 1u) == 1u), a.prime);
    }
    minus_inverse = mul_mod(a.prime - power, scale(FIRST_EXTENSION, a), a.prime);
    range_inverse = mul_mod(a.range_inverse, scale(SECOND_EXTENSION, b), b.prime);
}

fn multiply() {
    let x = acc[0];
    let y = factor[0];
    let m = modulus[0];
    // q = -x·y/m mod A, so that A divides x·y + q·m.
    let q_a = mul_mod(mul_mod(x.x, y.x, a.prime), minus_inverse, a.prime);
    let q = extend(FIRST_EXTENSION, KEEPS_REDUNDANT, vec2(q_a, 0u), A, a, weights(FIRST_EXTENSION, A), b.prime);
    // The division by A happens in the other base.
    let sum = reduce(mul_add(q.x, m.y, mul_mod(x.y, y.y, b.prime), 0u), b.prime);
    var w = vec2(mul_mod(sum, a.range_inverse, b.prime), 0u);
    if KEEPS_REDUNDANT {
        w.y = (x.z * y.z + q.y * m.z) * word_inverse(a.range_word);
    }
    let scaled = vec2(mul_mod(sum, range_inverse, b.prime), w.y);
    acc[0] = vec4(extend(SECOND_EXTENSION, KEEPS_REDUNDANT, scaled, B, b, weights(SECOND_EXTENSION, B), a.prime).x, w, 0u);
}

fn square() {
    factor = acc;
    multiply();
}

// From residues to limbs: the remainder theorem in columns of 28 bits, then their carries.
fn leave() {
    publish(mul_mod(acc[0].y, b.weight, b.prime));
    let unrippled = double_add(weighted_sum(column(LIMBS_OF + B)), mul_add(kawamura_alpha(b.offset), b.minus_limb, 0u, 0u));
    publish(low(unrippled));
    publish(high(unrippled));
    var carry = double(0u, 0u);
    for (var j = 0u; j < LANES; j++) {
        let sum = double_add(carry, double(boards[board() ^ 1u][j], boards[board()][j]));
        acc[0].x = select(acc[0].x, low(sum) & RESIDUE_MASK, j == lane);
        carry = double((high(sum) << 4u) | (low(sum) >> RESIDUE_BITS), high(sum) >> RESIDUE_BITS);
    }
}
