// The table of curve/endomorphism. For j in 1..8 it has the x and y of j·P, and β·x, which is the x
// of λ·j·P. All are Jacobian, with one z, which comes last.

//! import curve/point

const ENTRIES = 8u;
const DENOMINATOR = 24u; // the element that holds z
const_assert DENOMINATOR == 3u * ENTRIES;

// The first of the three elements for j·P.
fn entry_of(j: u32) -> u32 {
    return 3u * (j - 1u);
}
