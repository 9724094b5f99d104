// Points of y² = x³ + a·x + b, where a is -3 or 0, and the group's order is prime.
//
// The order of a formula's steps, and of each product's factors, keeps few elements alive at once.
// P-521 then just fits the registers of AMD's GPUs, which .ci/compilers checks.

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

// 2p, for every p. A blank z stays blank. Beside the usual formulas, x, y and z are divided by 4, 8 and 2.
fn point_double(p: Jacobian) -> Jacobian {
    var third = FE_ZERO;                                          // (3x² + a·z⁴)/3
    if MINUS_A == 0u {
        third = fe_square(p.x);
    } else {
        let zz = fe_square(p.z);
        third = fe_mul_loose(loose_sub(p.x, zz), loose_add(p.x, zz));
    }
    let slope = fe_three_halves(third);                           // m = (3x² + a·z⁴)/2
    let z = fe_mul(p.y, p.z);                                     // z' = y·z
    let yy = fe_square(p.y);                                      // y²
    let s = fe_mul(p.x, yy);                                      // s = x·y²
    let x = fe_sub_twice(fe_square(slope), s);                    // x' = m² - 2s
    let y = fe_mul_sub_square(loose_sub(s, x), loose(slope), yy); // y' = (s - x')·m - y⁴
    return Jacobian(x, y, z);
}

// Two points that have been brought to one denominator: the first is (u, s, z), and the second
// lies h and r further on.
struct Pair {
    u: Fe,
    s: Fe,
    z: Fe,
    h: Loose,
    r: Loose,
}

// For a finite q, the pair's first point is p, and a blank z stays blank.
fn pair(p: Jacobian, q: Jacobian) -> Pair {
    let qq = fe_square(q.z);
    let u = fe_mul(p.x, qq);                            // u = x₁·z₂²
    let s = fe_mul(p.y, fe_mul(qq, q.z));               // s = y₁·z₂³
    let z = fe_mul(p.z, q.z);                           // z = z₁·z₂
    let pp = fe_square(p.z);
    let h = loose_sub(fe_mul(q.x, pp), u);              // h = x₂·z₁² - u
    let r = loose_sub(fe_mul(q.y, fe_mul(pp, p.z)), s); // r = y₂·z₁³ - s
    return Pair(u, s, z, h, r);
}

// The same with an affine q.
fn pair_affine(p: Jacobian, q: Affine) -> Pair {
    let pp = fe_square(p.z);
    let h = loose_sub(fe_mul(q.x, pp), p.x);              // h = x₂·z₁² - x₁
    let r = loose_sub(fe_mul(q.y, fe_mul(pp, p.z)), p.y); // r = y₂·z₁³ - y₁
    return Pair(p.x, p.y, p.z, h, r);
}

// The sum of a pair of finite points, or its first point if the mask `keep` is all ones. If h = 0
// the sum has z = 0, which is right for opposite points. For equal ones it is wrong, and x = 0 too.
fn chord(p: Pair, keep: u32) -> Jacobian {
    let z = fe_select(fe_mul_loose(loose(p.z), p.h), p.z, keep); // z' = z·h
    let hh = fe_square_loose(p.h);                               // h²
    let hhh = fe_mul_loose(loose(hh), p.h);                      // h³
    let v = fe_mul(p.u, hh);                                     // v = u·h²
    let x = fe_sub_both(fe_square_loose(p.r), hhh, v);           // x' = r² - h³ - 2v
    let kept_x = fe_select(x, p.u, keep);
    let y = fe_mul_sub(loose_sub(v, x), p.r, p.s, hhh);          // y' = (v - x')·r - s·h³
    return Jacobian(kept_x, fe_select(y, p.s, keep), z);
}

// One step of a scalar multiplication: acc + term, or acc if the mask `skip` is all ones. The
// callers show that equal and opposite points cannot occur.
//
// Until the first term acc is infinity, with a blank z. That term takes its place, and is kept.
// So neither point is needed once they are paired, which leaves their registers to the chord.
fn add_affine_term(acc: Jacobian, term: Affine, skip: u32) -> Jacobian {
    let is_first = fe_is_blank(acc.z) & ~skip;
    let start = point_select(acc, Jacobian(term.x, term.y, FE_ONE), is_first);
    return chord(pair_affine(start, term), is_first | skip);
}
