// The methods that hold a number in registers, on the unit f64. internal/arith/limb writes their
// functions, for one layout, in terms of these columns.

//! import power/floats
//! import generated
