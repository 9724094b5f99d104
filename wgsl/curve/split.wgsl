// One half of a public scalar k, for curve/endomorphism. With two rounded quotients of k, it is
//
//     start + c1·first_term + c2·second_term,
//
// which is below 2^128 in size. So the sum is taken modulo 2^160, where its top word is its sign.

//! import entry/thread
//! import $product
//! operand half: folded, of HALF_WORDS; it starts at 0
//! operand k
//! operand first_ratio: c1 is k times this, over 2^288
//! operand second_ratio: likewise c2
//! operand start
//! operand first_term: in two's complement
//! operand second_term: likewise

const HALF_WORDS = 5u;
alias Half = array<u32, HALF_WORDS>;

fn half_of(x: Num) -> Half {
    return Half(word(x, 0u), word(x, 1u), word(x, 2u), word(x, 3u), word(x, 4u));
}

// x + carry.
fn incremented(x: Half, carry: u32) -> Half {
    var sum = x;
    var column = double(0u, carry);
    for (var j = 0u; j < 5u; j++) { // unroll
        column = double_add(double(x[j], 0u), double(high(column), 0u));
        sum[j] = low(column);
    }
    return sum;
}

// k·ratio/2^288, to the nearest integer.
fn quotient(ratio: Num) -> Half {
    var t = Half(); // the product so far, less its i lowest words
    for (var i = 0u; i < operand_k().words; i++) {
        let x = word(operand_k(), i);
        var column = mul_add(x, word(ratio, 0u), t[0], 0u);
        for (var j = 0u; j < 4u; j++) { // unroll
            column = mul_add(x, word(ratio, j + 1u), t[j + 1u], high(column));
            t[j] = low(column);
        }
        t[4] = high(column);
    }
    return incremented(Half(t[1], t[2], t[3], t[4], 0u), t[0] >> 31u);
}

// start + c·term.
fn plus_product(start: Half, c: Half, term: Num) -> Half {
    var sum = start;
    var row = half_of(term); // times 2^(32i)
    for (var i = 0u; i < 4u; i++) { // unroll
        var column = double(0u, 0u);
        for (var j = 0u; j < 5u; j++) { // unroll
            column = mul_add(c[i], row[j], sum[j], high(column));
            sum[j] = low(column);
        }
        row = Half(0u, row[0], row[1], row[2], row[3]);
    }
    return sum;
}

fn run() {
    var sum = half_of(operand_start());
    sum = plus_product(sum, quotient(operand_first_ratio()), operand_first_term());
    sum = plus_product(sum, quotient(operand_second_ratio()), operand_second_term());

    let negative = sum[4];
    let size = incremented(Half(sum[0] ^ negative, sum[1] ^ negative, sum[2] ^ negative, sum[3] ^ negative, 0u), negative & 1u);
    set_four_words(operand_half(), 0u, vec4(size[0], size[1], size[2], size[3]));
    set_word(operand_half(), 4u, negative);
    check_in(operand_half());
}
