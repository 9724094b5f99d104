// Takes a result out, as (x/z², y/z³). A point that has left the curve shows a fault, and fails
// its item.

//! import curve/point
//! import curve/invert
//! slot point: Jacobian
//! operand x
//! operand y: is cut to its words, of which it may have none
//! argument off_curve: the failure

fn denominator() -> Fe {
    return load_point(slot_point(), 0u).z;
}

fn finish(inverse: Fe) {
    let p = load_point(slot_point(), 0u);
    let squared = fe_square(inverse);              // 1/z²
    let x = fe_mul(p.x, squared);
    let y = fe_mul(p.y, fe_mul(squared, inverse));
    fail_if(!on_curve(Affine(x, y)), argument_off_curve());
    fe_write(operand_x(), x);
    fe_write(operand_y(), y);
}
