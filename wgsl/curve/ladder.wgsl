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

// p + q, where ±(p - q) has the affine coordinate x:
//
//     z' = (x₁z₂ - x₂z₁)²
//     x' = 2(x₁z₂ + x₂z₁)(x₁x₂ + a·z₁z₂) + 4b·(z₁z₂)² - x·z'
fn differential_add(p: Rung, q: Rung, x: Fe) -> Rung {
    let left = fe_mul(q.z, p.x);  // x₁z₂
    let zz = fe_mul(q.z, p.z);    // z₁z₂
    let right = fe_mul(q.x, p.z); // x₂z₁
    let xx = fe_mul(q.x, p.x);    // x₁x₂
    let gap = fe_sub(left, right);
    let cross = fe_mul(fe_add(left, right), fe_sub(xx, times_minus_a(zz)));
    let z = fe_square(gap);
    let rest = fe_sub(fe_mul(z, x), fe_mul(CURVE_4B, fe_square(zz)));
    return Rung(fe_sub(fe_double(cross), rest), z);
}

// 2q:
//
//     x' = (x² - a·z²)² - 8b·x·z³
//     z' = 4xz·(x² + a·z²) + 4b·z⁴
fn rung_double(q: Rung) -> Rung {
    let xz = fe_double(fe_mul(q.x, q.z));                    // 2xz
    let xx = fe_square(q.x);
    let zz = fe_square(q.z);
    let shift = times_minus_a(zz);                           // -a·z²
    let base = fe_add(xx, shift);                            // x² - a·z²
    let cross = fe_double(fe_mul(fe_sub(xx, shift), xz));    // 4xz·(x² + a·z²)
    let scaled = fe_mul(CURVE_4B, zz);                       // 4b·z²
    let z = fe_add(cross, fe_mul(zz, scaled));
    return Rung(fe_sub(fe_square(base), fe_mul(xz, scaled)), z);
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
        let chosen = rung_select(lower, upper, bit);
        let sum = differential_add(chosen, rung_select(upper, lower, bit), x);
        let doubled = rung_double(chosen);
        lower = rung_select(doubled, sum, bit);
        upper = rung_select(sum, doubled, bit);
    }
    store_rungs(slot_rungs(), Rungs(lower.x, lower.z, upper.x, upper.z));
    check_in_slot(slot_rungs());
}
