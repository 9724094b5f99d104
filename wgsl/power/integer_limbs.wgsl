// The methods that hold a number in registers, on the units u32 and u64. internal/arith/limb
// writes all their functions, for one layout.

//! import generated
