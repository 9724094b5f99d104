// The sum of two points, whatever they are.

//! import entry/thread
//! import curve/point
//! slot p: Jacobian, as are the others
//! slot q
//! slot sum

fn run() {
    let p = load_point(slot_p(), 0u);
    let q = load_point(slot_q(), 0u);
    var sum = point_add(p, q);
    sum = point_select(sum, point_double(p), fe_is_zero(sum.z) & fe_is_zero(sum.x)); // p = q
    sum = point_select(sum, q, fe_is_zero(p.z));                                     // p is infinity
    sum = point_select(sum, p, fe_is_zero(q.z));                                     // q is infinity
    store_point(slot_sum(), 0u, sum);
    check_in_slot(slot_sum());
}
