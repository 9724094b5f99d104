// k·P by the Montgomery ladder on x alone, with one thread an item. A round is a bit.
//
// It keeps j·P and (j+1)·P as (x : z), from (1 : 0) and P, and runs over all BITS bits. These
// formulas are right at infinity and for x = 0, so there is no exceptional case. They are also
// right on the twist, which is why curve/decode checks the whole point first.

//! import entry/thread
//! import curve/rungs
//! operand k
//! slot point: affine
//! slot rungs: the result

struct Rung {
    x: Fe,
    z: Fe,
}

// p + q, where p - q has the affine coordinate x:
//
//     z' = (x₁z₂ - x₂z₁)²
//     x' = 2(x₁z₂ + x₂z₁)(x₁x₂ + a·z₁z₂) + 4b·(z₁z₂)² - x·z'
fn differential_add(p: Rung, q: Rung, x: Fe) -> Rung {
    let left = fe_mul(p.x, q.z);
    let right = fe_mul(q.x, p.z);
    let zz = fe_mul(p.z, q.z);
    let z = fe_square(fe_sub(left, right));
    let cross = fe_mul(fe_add(left, right), fe_sub(fe_mul(p.x, q.x), times_minus_a(zz)));
    let rest = fe_sub(fe_mul(x, z), fe_mul(CURVE_4B, fe_square(zz)));
    return Rung(fe_sub(fe_double(cross), rest), z);
}

// 2q:
//
//     x' = (x² - a·z²)² - 8b·x·z³
//     z' = 4xz·(x² + a·z²) + 4b·z⁴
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
    let k = operand_k();
    let x = load_affine(slot_point()).x;
    var lower = Rung(FE_ONE, FE_ZERO);
    var upper = Rung(x, FE_ONE);
    if dispatch.first != 0u {
        check_out_slot(slot_rungs());
        let saved = load_rungs(slot_rungs());
        lower = Rung(saved.x0, saved.z0);
        upper = Rung(saved.x1, saved.z1);
    }
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let bit = 0u - (bits_at(k, i32(BITS - 1u - round)) & 1u);
        let sum = differential_add(lower, upper, x);
        let doubled = rung_double(rung_select(lower, upper, bit));
        lower = rung_select(doubled, sum, bit);
        upper = rung_select(sum, doubled, bit);
    }
    store_rungs(slot_rungs(), Rungs(lower.x, lower.z, upper.x, upper.z));
    check_in_slot(slot_rungs());
}
