// Points of y² = x³ + a·x + b, where a is -3 or 0, and the group's order is prime.

//! import curve/field
//! constant MINUS_A

struct Affine {
    x: Fe,
    y: Fe,
}

// (x/z², y/z³), or infinity if z = 0.
struct Jacobian {
    x: Fe,
    y: Fe,
    z: Fe,
}

fn load_affine(slot: Slot) -> Affine {
    return Affine(load(slot, 0u), load(slot, 1u));
}

fn store_affine(slot: Slot, p: Affine) {
    store(slot, 0u, p.x);
    store(slot, 1u, p.y);
}

// A slot's n-th point.
fn load_point(slot: Slot, n: u32) -> Jacobian {
    return Jacobian(load(slot, 3u * n), load(slot, 3u * n + 1u), load(slot, 3u * n + 2u));
}

fn store_point(slot: Slot, n: u32, p: Jacobian) {
    store(slot, 3u * n, p.x);
    store(slot, 3u * n + 1u, p.y);
    store(slot, 3u * n + 2u, p.z);
}

fn point_select(p: Jacobian, q: Jacobian, chosen: u32) -> Jacobian {
    return Jacobian(fe_select(p.x, q.x, chosen), fe_select(p.y, q.y, chosen), fe_select(p.z, q.z, chosen));
}

fn negate_if(y: Fe, chosen: u32) -> Fe {
    return fe_select(y, fe_neg(y), chosen);
}

// -a·t.
fn times_minus_a(t: Fe) -> Fe {
    if MINUS_A == 0u {
        return FE_ZERO;
    }
    return fe_triple(t);
}

// x³ + a·x + b.
fn curve_side(x: Fe) -> Fe {
    return fe_add(fe_mul(fe_add(fe_square(x), CURVE_A), x), CURVE_B);
}

fn on_curve(p: Affine) -> bool {
    return fe_is_zero(fe_sub(fe_square(p.y), curve_side(p.x))) != 0u;
}

// 2p, for every p. A blank z stays blank.
fn point_double(p: Jacobian) -> Jacobian {
    var third = FE_ZERO;                          // (3x² + a·z⁴) / 3
    if MINUS_A == 0u {
        third = fe_square(p.x);
    } else {
        let zz = fe_square(p.z);
        third = fe_mul(fe_sub(p.x, zz), fe_add(p.x, zz));
    }
    let slope = fe_triple(third);                 // m = 3x² + a·z⁴
    let yy = fe_double(fe_square(p.y));           // 2y²
    let s = fe_double(fe_mul(p.x, yy));           // s = 4x·y²
    let x = fe_sub_twice(fe_square(slope), s);    // x' = m² - 2s
    let rise = fe_mul(slope, fe_sub(s, x));       // m·(s - x')
    let y = fe_sub_twice(rise, fe_square(yy));    // y' = m·(s - x') - 8y⁴
    let z = fe_double(fe_mul(p.y, p.z));          // z' = 2y·z
    return Jacobian(x, y, z);
}

// The chord through two points that have been brought to one denominator z: the first is
// (u, s), and the second lies h and r further on. If h = 0 the result has z = 0, which is right
// for opposite points and wrong for equal ones.
fn chord(u: Fe, s: Fe, h: Fe, r: Fe, z: Fe) -> Jacobian {
    let hh = fe_square(h);                                   // h²
    let hhh = fe_mul(hh, h);                                 // h³
    let v = fe_mul(u, hh);                                   // v = u·h²
    let x = fe_sub_twice(fe_sub(fe_square(r), hhh), v);      // x' = r² - h³ - 2v
    let y = fe_sub(fe_mul(r, fe_sub(v, x)), fe_mul(s, hhh)); // y' = r·(v - x') - s·h³
    return Jacobian(x, y, fe_mul(z, h));                     // z' = z·h
}

// p + q, for finite points that are not equal. For equal ones, x and z are both zero.
fn point_add(p: Jacobian, q: Jacobian) -> Jacobian {
    let qq = fe_square(q.z);
    let u = fe_mul(p.x, qq);                         // u = x₁·z₂²
    let s = fe_mul(p.y, fe_mul(qq, q.z));            // s = y₁·z₂³
    let pp = fe_square(p.z);
    let h = fe_sub(fe_mul(q.x, pp), u);              // h = x₂·z₁² - u
    let r = fe_sub(fe_mul(q.y, fe_mul(pp, p.z)), s); // r = y₂·z₁³ - s
    return chord(u, s, h, r, fe_mul(p.z, q.z));
}

// The same with an affine q.
fn point_add_affine(p: Jacobian, q: Affine) -> Jacobian {
    let pp = fe_square(p.z);
    let h = fe_sub(fe_mul(q.x, pp), p.x);              // h = x₂·z₁² - x₁
    let r = fe_sub(fe_mul(q.y, fe_mul(pp, p.z)), p.y); // r = y₂·z₁³ - y₁
    return chord(p.x, p.y, h, r, p.z);
}

// One step of a scalar multiplication, where `sum` is acc + term by the formulas above. It
// mends the two cases with infinity: acc has a blank z until the first term, and a term may
// be skipped. The callers show that equal and opposite points cannot occur.
fn add_term(acc: Jacobian, term: Jacobian, sum: Jacobian, skip: u32) -> Jacobian {
    return point_select(point_select(sum, term, fe_is_blank(acc.z)), acc, skip);
}
