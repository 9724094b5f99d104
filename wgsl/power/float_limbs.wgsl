// The methods that hold a number in registers, on the unit f64. internal/arith/limb writes their
// functions, for one layout, in terms of these columns.

//! import power/floats
//! import generated
//! expects LANES LIMBS

// The bound on a column's error in power/floats, in units of 2^25. It allows 28 limbs in one lane, and 26 in several.
const_assert 2u * LIMBS + select(3u, 7u, LANES > 1u) <= 60u;
