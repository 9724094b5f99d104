// One thread an item, for numbers that do not fit in registers. The limbs have nails, and the
// product and the reduction share one pass. R = 2^(WIDTH·4·CELLS) is at least 4m, so numbers
// stay below 2m without subtractions.
//
// With B = 2^WIDTH and a carry below 2B, a column is at most
// (B - 1) + 2(B - 1)^2 + (2B - 1) < 2B^2, and so its carry is below 2B again.

//! import words/words
//! import generated
//! expects acc factor modulus Number CELLS Column
//! constant WIDTH: bits in a limb
//! constant COLUMN_BITS: bits in the generated type Column

const_assert 2u * WIDTH + 1u <= COLUMN_BITS;

const LIMB_MASK = (1u << WIDTH) - 1u;

var<private> inverse: u32; // -1/m mod 2^32

fn enter() {}

fn leave() {}

fn prepare() {
    inverse = 0u - word_inverse(modulus[0].x);
}

fn multiply() {
    var sum = Number();
    for (var i = 0u; i < 4u * CELLS; i++) {
        let x = factor[i / 4u][i % 4u];
        let q = ((sum[0].x + acc[0].x * x) * inverse) & LIMB_MASK;
        var carry = Column(0);
        var below = vec3(0u);
        for (var c = 0u; c < CELLS; c++) {
            var t = vec4<Column>(sum[c]) + vec4<Column>(acc[c]) * Column(x) + vec4<Column>(modulus[c]) * Column(q);
            t.x += carry;
            t.y += t.x >> WIDTH;
            t.z += t.y >> WIDTH;
            t.w += t.z >> WIDTH;
            carry = t.w >> WIDTH;
            let limbs = vec4<u32>(t) & vec4(LIMB_MASK);
            if c > 0u {
                sum[c - 1u] = vec4(below, limbs.x);
            }
            below = limbs.yzw;
        }
        sum[CELLS - 1u] = vec4(below, u32(carry));
    }
    for (var c = 0u; c < CELLS; c++) {
        acc[c] = sum[c];
    }
}

fn square() {
    for (var c = 0u; c < CELLS; c++) {
        factor[c] = acc[c];
    }
    multiply();
}
