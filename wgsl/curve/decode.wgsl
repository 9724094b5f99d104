// Takes a point in, and fails the item unless its coordinates are below p and it is on the
// curve. The group has prime order, so nothing more is needed.

//! import entry/thread
//! import curve/point
//! operand x
//! operand y
//! operand prime
//! slot point: the result; its z is 1, so it serves as affine and as Jacobian
//! argument invalid: the failure

fn run() {
    let x = operand_x();
    let y = operand_y();
    let prime = operand_prime();
    let p = Affine(fe_read(x), fe_read(y));
    let reduced = less(x, prime, 0u) && less(y, prime, 0u);
    fail_if(!reduced || !on_curve(p), argument_invalid());
    store_point(slot_point(), 0u, Jacobian(p.x, p.y, FE_ONE));
    check_in_slot(slot_point());
}
