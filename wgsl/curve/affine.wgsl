// Takes a result out. A point that has left the curve shows a fault, and fails its item.

fn denominator() -> Fe {
    return load(FIRST + 2u);
}

fn finish(inverse: Fe) {
    let squared = fe_square(inverse);
    let p = Affine(fe_mul(load(FIRST), squared), fe_mul(load(FIRST + 1u), fe_mul(squared, inverse)));
    fail_if(!on_curve(p), job.args[0].y);
    fe_write(operand(1u), p.x);
    fe_write(operand(2u), p.y);
}
