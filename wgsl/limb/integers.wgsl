// Limb arithmetic on the units u32 and u64, whose columns are plain integers. internal/arith/limb
// writes all of it.

//! import generated
