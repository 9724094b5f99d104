// r = x mod L.

//! import entry/thread
//! import curve25519/scalar
//! operand r: starts at 0
//! operand x

fn run() {
    fe_write(operand_r(), scalar_read(operand_x()));
}
