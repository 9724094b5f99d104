// r = x mod m for any m > 0, by long division in digits of DIGIT_BITS = 24 bits. A round is a
// digit of x. r has a word more than m. The time and the addresses depend on m's length L in
// bits, and on nothing else of m or x.
//
// With r < 2m, the next partial dividend t = r·2^24 + digit is below 2^(L+25). Its quotient is
// estimated from
//
//     T = floor(t / 2^(L-7))              < 2^32
//     M = floor(m / 2^(L-31)) + 1         in (2^30, 2^31]
//     q = floor(T · floor(2^61 / M) / 2^37)
//
// Every rounding lowers q, so q <= t/m. Before the last floor they lose less than 2^-6 (T),
// 2^25·2^-30 (M) and 2^25·2^-30 (the reciprocal). So q > t/m - 2, and t - q·m < 2m again.

//! import entry/thread
//! import words/words
//! import words/length
//! import $product
//! operand r
//! operand x
//! operand m
//! argument digits: of x, and so the number of rounds

const DIGIT_BITS = 24u; // the proof above, and the shifts below, hold for no other

// floor(2^61 / divisor), bit by bit: the time of a hardware division may depend on its operands.
fn reciprocal(divisor: u32) -> u32 {
    var rest = 1u << 30u;
    var quotient = 0u;
    for (var i = 0u; i < 31u; i++) {
        rest <<= 1u;
        let fits = mask(rest >= divisor);
        rest -= divisor & fits;
        quotient = 2u * quotient - fits;
    }
    return quotient;
}

fn run() {
    let r = operand_r();
    let x = operand_x();
    let m = operand_m();
    let digits = argument_digits();
    let length = max(bit_length(m), 1i);
    let scale = reciprocal(bits_at(m, length - 31i) + 1u);

    // The top L bits of x are below 2m as they stand, so only the digits under them are left.
    let left = u32(max(i32(32u * x.words) - length + 23i, 0i)) / DIGIT_BITS;
    if dispatch.first == 0u {
        for (var i = 0u; i < r.words; i++) {
            set_word(r, i, bits_at(x, i32(DIGIT_BITS * left + 32u * i)));
        }
    } else {
        check_out(r);
    }
    for (var round = max(dispatch.first, digits - left); round < dispatch.last; round++) {
        let digit = bits_at(x, i32(DIGIT_BITS * (digits - 1u - round))) & 0xffffffu;
        var top = bits_at(r, length - 31i); // T
        if length < 31i {
            top |= (digit << u32(max(7i - length, 0i))) >> u32(max(length - 7i, 0i));
        }
        let q = high(mul_add(top, scale, 0u, 0u)) >> 5u;

        // r = t - q·m
        var incoming = digit;
        var carry = 0u;
        for (var i = 0u; i < r.words; i += 4u) {
            let old = four_words(r, i);
            let of_m = four_words(m, i);
            var rest = vec4(0u);
            for (var j = 0u; j < 4u; j++) { // unroll
                let t = (old[j] << DIGIT_BITS) | incoming;
                let product = mul_add(q, of_m[j], carry, 0u);
                rest[j] = t - low(product);
                carry = high(product) + u32(t < low(product));
                incoming = old[j] >> 8u;
            }
            set_four_words(r, i, rest);
        }
    }
    if dispatch.last == digits {
        reduce_small(r, m, 1u);
    }
    check_in(r);
}
