// Coarsely integrated operand scanning, on full 32-bit limbs: Algorithm 1 of Szerwinski and
// Güneysu, with the carry that its step 13 drops and the final subtraction that it lacks.
// R = 2^(32·LIMBS). If one factor is below m, so is the product.

//! import words/words
//! import words/product_portable
//! expects acc factor modulus CELLS
//! constant LIMBS

var<private> n: array<u32, LIMBS>;
var<private> inverse: u32; // -1/m mod 2^32

fn enter() {}

fn leave() {}

fn prepare() {
    for (var j = 0u; j < LIMBS; j++) {
        n[j] = modulus[j / 4u][j % 4u];
    }
    inverse = 0u - word_inverse(n[0]);
}

fn multiply() {
    var a = array<u32, 4u * CELLS>(); // whole cells, whose words beyond LIMBS stay 0
    var t = array<u32, 4u * CELLS>();
    var t_top = 0u; // word LIMBS of t, which is 0 or 1 between rows
    for (var j = 0u; j < LIMBS; j++) {
        a[j] = acc[j / 4u][j % 4u];
    }
    for (var i = 0u; i < LIMBS; i++) {
        let b = factor[i / 4u][i % 4u];
        var sum = double(0u, 0u);
        for (var j = 0u; j < LIMBS; j++) {                    // t += a·b
            sum = mul_add(a[j], b, t[j], high(sum));
            t[j] = low(sum);
        }
        let above = add_carry(t_top, high(sum), 0u);

        let q = t[0] * inverse;
        sum = mul_add(q, n[0], t[0], 0u);
        for (var j = 1u; j < LIMBS; j++) {                    // t = (t + q·m) / 2^32
            sum = mul_add(q, n[j], t[j], high(sum));
            t[j - 1u] = low(sum);
        }
        let last = add_carry(above.x, high(sum), 0u);
        t[LIMBS - 1u] = last.x;
        t_top = above.y + last.y;
    }

    var difference = vec2(0u);
    for (var j = 0u; j < LIMBS; j++) {                        // a = t - m
        difference = sub_borrow(t[j], n[j], difference.y);
        a[j] = difference.x;
    }
    let keep = mask(difference.y > t_top);
    for (var j = 0u; j < LIMBS; j += 4u) {
        let whole = vec4(t[j], t[j + 1u], t[j + 2u], t[j + 3u]);
        let reduced = vec4(a[j], a[j + 1u], a[j + 2u], a[j + 3u]);
        acc[j / 4u] = (whole & vec4(keep)) | (reduced & vec4(~keep));
    }
}

fn square() {
    factor = acc;
    multiply();
}
