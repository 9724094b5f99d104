// Maps an Edwards point to the Montgomery curve: u = (1 + y)/(1 - y), by RFC 7748, section 4.1.
// A point that has left the curve shows a fault, and fails its item.

//! import entry/thread
//! import curve25519/edwards
//! import curve25519/rung
//! slot point
//! slot rung: the result
//! argument off_curve: the failure

fn run() {
    let p = load_point(slot_point());
    fail_if(!on_curve(p), argument_off_curve());
    store_rung(slot_rung(), 0u, Rung(fe_add(p.z, p.y), fe_sub(p.z, p.y)));
    check_in_slot(slot_rung());
}
