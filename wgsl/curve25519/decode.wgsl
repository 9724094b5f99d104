// Takes a point in, by RFC 8032, section 5.1.3, and fails the item if no point has its y. The result
// is its negative, which is what verification needs.
//
// As in crypto/ed25519 and ZIP 215, y is taken modulo p, and x = 0 may have either sign.

//! import entry/thread
//! import curve25519/edwards
//! operand encoding: y, and in bit 255 the lowest bit of x
//! slot point: the result
//! argument invalid: the failure

// a^((p - 5)/8), where (p - 5)/8 = 4·(2^250 - 1) + 1.
fn root_power(a: Fe) -> Fe {
    const ONES = 250u;
    // r = a^(2^n - 1), where n is ever more of the leading bits of ONES.
    var r = a;
    for (var rest = firstLeadingBit(ONES); rest > 0u; rest--) {
        var shifted = r;
        for (var i = 0u; i < (ONES >> rest); i++) {
            shifted = fe_square(shifted);
        }
        r = fe_mul(shifted, r);          // n = 2n
        if ((ONES >> (rest - 1u)) & 1u) != 0u {
            r = fe_mul(fe_square(r), a); // n = n + 1
        }
    }
    return fe_mul(fe_square(fe_square(r)), a);
}

fn run() {
    let y = fe_read(operand_encoding()); // step 1
    let sign = bits_at(operand_encoding(), i32(BITS));

    // Step 2: x² = u/v. The candidate u·(u·v)^((p - 5)/8) has v·x² = u·(u·v)^((p - 1)/4).
    let yy = fe_square(y);
    let u = fe_sub(yy, FE_ONE);
    let v = fe_add(fe_mul(yy, CURVE_D), FE_ONE);
    var x = fe_mul(u, root_power(fe_mul(u, v)));

    // Step 3: that is u or -u, if u/v is a square.
    let vxx = fe_mul(v, fe_square(x));
    let is_root = fe_is_zero(fe_sub(vxx, u));
    let is_turned = fe_is_zero(fe_add(vxx, u));
    fail_if((is_root | is_turned) == 0u, argument_invalid());
    x = fe_select(x, fe_mul(x, ROOT_OF_MINUS_ONE), is_turned);

    // Step 4, and the negation.
    let has_sign = (u32(fe_number(x)[0]) & 1u) == sign;
    store_point(slot_point(), point_of(fe_select(x, fe_neg(x), mask(has_sign)), y));
}
