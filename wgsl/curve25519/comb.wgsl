// k·P for a point with a precomputed table. A round is a window.

//! import entry/thread
//! import curve25519/multiples
//! operand k: below 2^253, with a word of 0 above its own
//! slot result: a Point
//! mode var_time: whether k is public

fn run() {
    var acc = identity();
    if dispatch.first != 0u {
        check_out_slot(slot_result());
        acc = load_point(slot_result());
    }
    for (var i = dispatch.first; i < dispatch.last; i++) {
        acc = add_multiple(acc, operand_k(), i, mode_var_time() != 0u);
    }
    store_point(slot_result(), acc);
}
