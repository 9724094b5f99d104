// Fails every item unless doubles have 53 bits and round to nearest, as the proof in power/floats
// needs. WGSL lets a driver truncate instead. Ordinary operands need not show that, since their
// errors would still be within the bound.

//! import entry/thread
//! argument unfit: the failure

// The last 8 bits of a double.
fn last_bits(x: f64) -> u32 {
    return u32(bitcast<u64>(x)) & 0xffu;
}

// Whether each operation turns some quarters of the last place into `whole` ones.
fn rounds(quarters: f64, whole: u32) -> bool {
    let sum = 1 + quarters * 0x1p-54;
    let product = (1 + 0x1p-26) * (1 + quarters * 0x1p-28);
    let both = fma(quarters, 0x1p-54, 1);
    return all(vec3(last_bits(sum), last_bits(product), last_bits(both)) == vec3(whole));
}

fn run() {
    let down = rounds(f64(dispatch.two - 1u), 0u);
    let up = rounds(f64(dispatch.two + 1u), 1u);
    fail_if(!(down && up), argument_unfit());
}
