// Keeps a lane's part of the modulus in workgroup memory. Only a product's last row needs
// it, and with its registers free more threads fit. Each thread has cells of its own, so no barrier is needed.

//! import power/numbers
//! expects GROUP

var<workgroup> parked: array<vec4<u32>, CELLS * GROUP>;

fn parking_place(c: u32) -> u32 {
    return c * GROUP + (item * LANES + lane) % GROUP;
}

fn park(x: Number) {
    for (var c = 0u; c < CELLS; c++) { // unroll
        parked[parking_place(c)] = x[c];
    }
}

fn parked_number() -> Number {
    var x = Number();
    for (var c = 0u; c < CELLS; c++) { // unroll
        x[c] = parked[parking_place(c)];
    }
    return x;
}

// The modulus may be secret.
fn wipe_own_cells() {
    park(Number());
}
