// What the ladders keep between dispatches, and leave for curve/recover.

//! import curve/point

// j·P as (x0 : z0), and (j+1)·P as (x1 : z1).
struct Rungs {
    x0: Fe,
    z0: Fe,
    x1: Fe,
    z1: Fe,
}

fn load_rungs(slot: Slot) -> Rungs {
    return Rungs(load(slot, 0u), load(slot, 1u), load(slot, 2u), load(slot, 3u));
}

fn store_rungs(slot: Slot, r: Rungs) {
    store(slot, 0u, r.x0);
    store(slot, 1u, r.z0);
    store(slot, 2u, r.x1);
    store(slot, 3u, r.z1);
}
