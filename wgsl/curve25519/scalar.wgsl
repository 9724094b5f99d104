// Numbers modulo the order L of the base point.

//! import curve/field

// A piece of a number that fe_read takes whole. PIECE_WEIGHT is 2^(32·PIECE_WORDS).
const PIECE_WORDS = 7u;

// The element for a number of any length, by Horner's rule.
fn scalar_read(x: Num) -> Fe {
    var r = FE_ZERO;
    for (var left = (x.words + PIECE_WORDS - 1u) / PIECE_WORDS; left > 0u; left--) {
        let below = (left - 1u) * PIECE_WORDS;
        if below + PIECE_WORDS < x.words {
            r = fe_mul(r, PIECE_WEIGHT);
        }
        r = fe_add(r, fe_read(Num(x.at + below * x.stride, x.stride, min(PIECE_WORDS, x.words - below))));
    }
    return r;
}
