// Points of the Montgomery curve v² = u³ + 486662·u² + u, or of its twist, by u alone.

//! import curve/field

// u = x/z, or infinity if z = 0.
struct Rung {
    x: Fe,
    z: Fe,
}

// A slot's n-th rung.
fn load_rung(slot: Slot, n: u32) -> Rung {
    return Rung(load(slot, 2u * n), load(slot, 2u * n + 1u));
}

fn store_rung(slot: Slot, n: u32, r: Rung) {
    store(slot, 2u * n, r.x);
    store(slot, 2u * n + 1u, r.z);
}
