// Field elements, beyond the generated functions. Those take and return any Fe, or any Loose: a sum
// or a difference that is fit only to be a factor. The bounds of both types are checked when the
// functions are written, so no formula here has to keep count.

//! import words/words
//! import $unit
//! constant BITS: of the prime
//! constant WIDTH: bits in a limb
//! constant LIMBS: of an element
//! constant WORDS: of an element, each with one limb or two
//! constant CELLS: of an element, in a slot

const FE_ZERO = Fe();

// b if the mask is all ones, and a if it is 0.
fn fe_select(a: Fe, b: Fe, chosen: u32) -> Fe {
    var r = a;
    for (var j = 0u; j < WORDS; j++) { // unroll
        r[j] ^= (a[j] ^ b[j]) & bitcast<i32>(chosen);
    }
    return r;
}

fn loose_select(a: Loose, b: Loose, chosen: u32) -> Loose {
    return Loose(fe_select(a.limbs, b.limbs, chosen));
}

// All ones if every limb is 0. Other representations of zero need fe_is_zero.
fn fe_is_blank(a: Fe) -> u32 {
    var ored = 0i;
    for (var j = 0u; j < WORDS; j++) { // unroll
        ored |= a[j];
    }
    return mask(ored == 0i);
}

fn fe_is_zero(a: Fe) -> u32 {
    return fe_is_blank(fe_canonical(a));
}

// The element for a number of up to BITS bits.
fn fe_read(x: Num) -> Fe {
    var limbs = FeLimbs();
    for (var j = 0u; j < LIMBS; j++) { // unroll
        limbs[j] = i32(bits_at(x, i32(j * WIDTH)) & ((1u << min(WIDTH, BITS - j * WIDTH)) - 1u));
    }
    return fe_mul(fe_from_limbs(limbs), FE_RADIX);
}

// The limbs of the number in 0..p-1 that a stands for.
fn fe_number(a: Fe) -> FeLimbs {
    return fe_limbs(fe_canonical(fe_mul(a, FE_PLAIN_ONE)));
}

// Sets x, which is still 0 or has been checked out, and checks it in.
fn fe_write(x: Num, a: Fe) {
    const BEYOND = LIMBS * WIDTH / 32u + 1u; // a word that no limb reaches
    let limbs = fe_number(a);
    var words = array<u32, BEYOND + 1u>();
    for (var j = 0u; j < LIMBS; j++) { // unroll
        let shift = j * WIDTH % 32u;
        words[j * WIDTH / 32u] |= u32(limbs[j]) << shift;
        words[j * WIDTH / 32u + 1u] |= (u32(limbs[j]) >> 1u) >> (31u - shift);
    }
    var change = 0u;
    for (var i = 0u; i < x.words; i++) {
        change += set_new_word(x, i, words[min(i, BEYOND)]);
    }
    book(change);
}

// a^exponent, for a public exponent. The exponents here have long runs of ones, which it takes
// eight at a time.
fn fe_power_var_time(a: Fe, exponent: Num) -> Fe {
    const RUN = 8u;
    const ONES = (1u << RUN) - 1u;
    var for_run = a; // becomes a^ONES
    for (var i = 1u; i < RUN; i++) {
        for_run = fe_mul(fe_square(for_run), a);
    }
    var r = FE_ONE;
    var bit = i32(BITS);
    while bit > 0i {
        let next = bits_at(exponent, bit - i32(RUN)) & ONES;
        for (var i = 0u; i < select(1u, RUN, next == ONES); i++) {
            r = fe_square(r);
            bit--;
        }
        if next > ONES / 2u {
            r = fe_mul(r, fe_select(a, for_run, mask(next == ONES)));
        }
    }
    return r;
}

// Between kernels, elements lie in slots. This is a slot's n-th.
fn load(slot: Slot, n: u32) -> Fe {
    var a = Fe();
    for (var c = 0u; c < CELLS; c++) { // unroll
        let cell = bitcast<vec4<i32>>(vectors[cell_of(slot, n * CELLS + c)]);
        for (var j = 0u; j < 4u; j++) { // unroll
            if 4u * c + j < WORDS {
                a[min(4u * c + j, WORDS - 1u)] = cell[j];
            }
        }
    }
    return a;
}

// The slot must be checked in afterwards.
fn store(slot: Slot, n: u32, a: Fe) {
    const LAST = WORDS - 1u;
    for (var c = 0u; c < CELLS; c++) { // unroll
        let cell = vec4(a[4u * c], a[min(4u * c + 1u, LAST)], a[min(4u * c + 2u, LAST)], a[min(4u * c + 3u, LAST)]);
        vectors[cell_of(slot, n * CELLS + c)] = bitcast<vec4<u32>>(cell);
    }
}
