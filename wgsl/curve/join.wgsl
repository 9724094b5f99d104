// The sum of two points, whatever they are.

//! import entry/thread
//! import curve/point
//! slot p: Jacobian, as are the others
//! slot q
//! slot sum

// The sum so far waits in its slot, and p and q are read anew for each case: registers cannot
// hold all three beside a formula.
fn replace_sum_if(chosen: u32, replacement: Jacobian) {
    store_point(slot_sum(), 0u, point_select(load_point(slot_sum(), 0u), replacement, chosen));
}

fn p() -> Jacobian {
    return load_point(slot_p(), 0u);
}

fn q() -> Jacobian {
    return load_point(slot_q(), 0u);
}

fn run() {
    store_point(slot_sum(), 0u, chord(pair(p(), q()), 0u));
    let doubled = point_double(p());
    let sum = load_point(slot_sum(), 0u);
    replace_sum_if(fe_is_zero(sum.z) & fe_is_zero(sum.x), doubled); // p = q
    replace_sum_if(fe_is_zero(p().z), q());                         // p is infinity
    replace_sum_if(fe_is_zero(q().z), p());                         // q is infinity
    check_in_slot(slot_sum());
}
