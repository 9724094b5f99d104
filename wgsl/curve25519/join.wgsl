// The sum of two points.

//! import entry/thread
//! import curve25519/edwards
//! slot p
//! slot q
//! slot sum

fn run() {
    store_point(slot_sum(), point_add(load_point(slot_p()), load_point(slot_q())));
}
