// ECDSA's scalars for verification, modulo the group's order: z/s for G, and r/s for the key.

fn denominator() -> Fe {
    return fe_read(operand(1u)); // s
}

fn finish(inverse: Fe) {
    for (var i = 0u; i < 2u; i++) {
        fe_write(operand(4u + i), fe_mul(inverse, fe_read(operand(2u + i))));
    }
}
