// k·P by the Montgomery ladder on x alone, with one thread an item. A unit is a bit.
//
// It keeps j·P and (j+1)·P as (x : z), from (1 : 0) and P, and runs over all BITS bits. These
// formulas are right at infinity and for x = 0, so there is no exceptional case. They are also
// right on the twist, which is why decode.wgsl checks the whole point first.

struct Rung {
    x: Fe,
    z: Fe,
}

// p + q, where p - q has the affine coordinate x.
fn differential_add(p: Rung, q: Rung, x: Fe) -> Rung {
    let left = fe_mul(p.x, q.z);
    let right = fe_mul(q.x, p.z);
    let zz = fe_mul(p.z, q.z);
    let z = fe_square(fe_sub(left, right));
    let cross = fe_mul(fe_add(left, right), fe_sub(fe_mul(p.x, q.x), times_minus_a(zz)));
    let rest = fe_sub(fe_mul(x, z), fe_mul(CURVE_4B, fe_square(zz)));
    return Rung(fe_sub(fe_double(cross), rest), z);
}

fn rung_double(q: Rung) -> Rung {
    let xx = fe_square(q.x);
    let zz = fe_square(q.z);
    let xz = fe_double(fe_mul(q.x, q.z));  // 2xz
    let shift = times_minus_a(zz);         // -a·z²
    let scaled = fe_mul(CURVE_4B, zz);     // 4b·z²
    let x = fe_sub(fe_square(fe_add(xx, shift)), fe_mul(xz, scaled));
    return Rung(x, fe_add(fe_double(fe_mul(xz, fe_sub(xx, shift))), fe_mul(scaled, zz)));
}

fn rung_select(p: Rung, q: Rung, chosen: u32) -> Rung {
    return Rung(fe_select(p.x, q.x, chosen), fe_select(p.z, q.z, chosen));
}

fn run() {
    let k = operand(0u);
    let x = load(INPUT);
    var lower = Rung(FE_ONE, FE_ZERO);
    var upper = Rung(x, FE_ONE);
    if job.first != 0u {
        lower = Rung(load(SPARE), load(SPARE + 1u));
        upper = Rung(load(SPARE + 2u), load(SPARE + 3u));
    }
    for (var unit = job.first; unit < job.last; unit++) {
        let bit = 0u - (bits_at(k, i32(BITS - 1u - unit)) & 1u);
        let sum = differential_add(lower, upper, x);
        let doubled = rung_double(rung_select(lower, upper, bit));
        lower = rung_select(doubled, sum, bit);
        upper = rung_select(sum, doubled, bit);
    }
    store(SPARE, lower.x);
    store(SPARE + 1u, lower.z);
    store(SPARE + 2u, upper.x);
    store(SPARE + 3u, upper.z);
}
