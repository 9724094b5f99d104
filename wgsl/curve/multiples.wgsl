// A table of one item's own point P. For j in 1..8 it has the affine x and y of j·P, and a third
// element. On a curve with an endomorphism that is β·x, the x of λ·j·P.

//! import curve/point

const WINDOW = 4u;
const ENTRIES = 8u;
const ENTRY_ELEMENTS = 3u;
const_assert ENTRIES == 1u << (WINDOW - 1u);

// The first of the elements for j·P.
fn entry_of(j: u32) -> u32 {
    return ENTRY_ELEMENTS * (j - 1u);
}
