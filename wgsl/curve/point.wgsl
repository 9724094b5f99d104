// Points of y² = x³ + a·x + b, where a is -3 or 0, and the group's order is prime.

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

fn load_affine(slot: u32) -> Affine {
    return Affine(load(slot), load(slot + 1u));
}

fn load_point(slot: u32) -> Jacobian {
    return Jacobian(load(slot), load(slot + 1u), load(slot + 2u));
}

fn store_point(slot: u32, p: Jacobian) {
    store(slot, p.x);
    store(slot + 1u, p.y);
    store(slot + 2u, p.z);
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
    let slope = fe_triple(third);
    let yy = fe_double(fe_square(p.y));           // 2y²
    let s = fe_double(fe_mul(p.x, yy));           // 4x·y²
    let x = fe_sub_twice(fe_square(slope), s);
    let y = fe_sub_twice(fe_mul(slope, fe_sub(s, x)), fe_square(yy));
    return Jacobian(x, y, fe_double(fe_mul(p.y, p.z)));
}

// The chord through two points that have been brought to one denominator z: the first is
// (u, s), and the second lies h and r further on. If h = 0 the result has z = 0, which is right
// for opposite points and wrong for equal ones.
fn chord(u: Fe, s: Fe, h: Fe, r: Fe, z: Fe) -> Jacobian {
    let hh = fe_square(h);
    let hhh = fe_mul(hh, h);
    let v = fe_mul(u, hh);
    let x = fe_sub_twice(fe_sub(fe_square(r), hhh), v);
    let y = fe_sub(fe_mul(r, fe_sub(v, x)), fe_mul(s, hhh));
    return Jacobian(x, y, fe_mul(z, h));
}

// p + q, for finite points that are not equal. For equal ones, x and z are both zero.
fn point_add(p: Jacobian, q: Jacobian) -> Jacobian {
    let qq = fe_square(q.z);
    let u = fe_mul(p.x, qq);
    let s = fe_mul(p.y, fe_mul(qq, q.z));
    let pp = fe_square(p.z);
    return chord(u, s, fe_sub(fe_mul(q.x, pp), u), fe_sub(fe_mul(q.y, fe_mul(pp, p.z)), s), fe_mul(p.z, q.z));
}

// The same with an affine q.
fn point_add_affine(p: Jacobian, q: Affine) -> Jacobian {
    let pp = fe_square(p.z);
    return chord(p.x, p.y, fe_sub(fe_mul(q.x, pp), p.x), fe_sub(fe_mul(q.y, fe_mul(pp, p.z)), p.y), p.z);
}

// One step of a scalar multiplication, where `sum` is acc + term by the formulas above. It
// mends the two cases with infinity: acc has a blank z until the first term, and a term may
// be skipped. The callers show that equal and opposite points cannot occur.
fn add_term(acc: Jacobian, term: Jacobian, sum: Jacobian, skip: u32) -> Jacobian {
    return point_select(point_select(sum, term, fe_is_blank(acc.z)), acc, skip);
}
