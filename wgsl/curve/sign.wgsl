// ECDSA's arithmetic modulo the group's order: r = x(k·G), and s = (z + r·d)/k.

fn denominator() -> Fe {
    return fe_read(operand(1u)); // k
}

fn finish(inverse: Fe) {
    let r = fe_read(operand(2u));
    let z = fe_read(operand(3u));
    let d = fe_read(operand(4u));
    let s = fe_mul(inverse, fe_add(z, fe_mul(r, d)));
    fail_if((fe_is_zero(r) | fe_is_zero(s)) != 0u, job.args[0].x);
    fe_write(operand(5u), r);
    fe_write(operand(6u), s);
}
