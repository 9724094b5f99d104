// Fails the item unless 8 times a point is the identity.

//! import entry/thread
//! import curve25519/edwards
//! slot point
//! argument large: the failure

const COFACTOR_BITS = 3u;

fn run() {
    var p = load_point(slot_point());
    for (var i = 0u; i < COFACTOR_BITS; i++) {
        p = point_double(p);
    }
    fail_if(!is_identity(p), argument_large());
}
