// z = x + y or x - y mod m, for x and y below m. z has a word more than m.

//! import entry/thread
//! import words/words
//! operand z: starts at 0
//! operand x
//! operand y
//! operand m
//! mode subtracts

fn run() {
    let z = operand_z();
    let x = operand_x();
    let y = operand_y();
    let m = operand_m();
    if mode_subtracts() != 0u {
        let borrow = subtract(z, x, y, 0u, ~0u);
        _ = add(z, z, m, 0u - borrow);
    } else {
        _ = add(z, x, y, ~0u);
        reduce_small(z, m, 1u);
    }
    check_in(z);
}
