// Points of the Edwards curve -x² + y² = 1 + d·x²·y², modulo 2^255 - 19.
//
// The formulas are those of RFC 8032, section 5.1.4. They are complete: they hold for all points,
// also equal or opposite ones and those of small order, and never give z = 0.

//! import curve/field

// (x/z, y/z). The extended coordinate t = x·y/z is kept as two factors, since a doubling has no
// use for it.
struct Point {
    x: Fe,
    y: Fe,
    z: Fe,
    e: Fe,
    h: Fe, // t = e·h
}

// A point that is ready to be added, but for its z.
struct Term {
    plus: Fe,    // y + x
    minus: Fe,   // y - x
    product: Fe, // 2d·t
}

fn point_of(x: Fe, y: Fe) -> Point {
    return Point(x, y, FE_ONE, x, y);
}

fn identity() -> Point {
    return point_of(FE_ZERO, FE_ONE);
}

fn is_identity(p: Point) -> bool {
    return (fe_is_zero(p.x) & fe_is_zero(fe_sub(p.y, p.z)) & ~fe_is_zero(p.z)) != 0u;
}

// (y² - x²)·z² = z⁴ + d·x²·y²
fn on_curve(p: Point) -> bool {
    let xx = fe_square(p.x);
    let yy = fe_square(p.y);
    let zz = fe_square(p.z);
    let left = fe_mul(fe_sub(fe_sub(yy, xx), zz), zz);
    return fe_is_zero(fe_sub(left, fe_mul(fe_mul(xx, yy), CURVE_D))) != 0u;
}

fn load_point(slot: Slot) -> Point {
    return Point(load(slot, 0u), load(slot, 1u), load(slot, 2u), load(slot, 3u), load(slot, 4u));
}

// It also checks the slot in.
fn store_point(slot: Slot, p: Point) {
    store(slot, 0u, p.x);
    store(slot, 1u, p.y);
    store(slot, 2u, p.z);
    store(slot, 3u, p.e);
    store(slot, 4u, p.h);
    check_in_slot(slot);
}

fn term_of(p: Point) -> Term {
    return Term(fe_add(p.y, p.x), fe_sub(p.y, p.x), fe_mul(fe_mul(p.e, p.h), CURVE_2D));
}

// The term of -p, if the mask is all ones.
fn negate_term_if(t: Term, chosen: u32) -> Term {
    let product = fe_select(t.product, fe_neg(t.product), chosen);
    return Term(fe_select(t.plus, t.minus, chosen), fe_select(t.minus, t.plus, chosen), product);
}

// (e/g, h/f), which is how both formulas end.
fn quotients(e: Fe, f: Fe, g: Fe, h: Fe) -> Point {
    return Point(fe_mul(e, f), fe_mul(g, h), fe_mul(f, g), e, h);
}

// 2p. Beside the RFC's, e, f, g and h are all negated.
fn point_double(p: Point) -> Point {
    let yy = fe_square(p.y);
    let g = fe_sub(yy, fe_square(p.x));             // y² - x²
    let h = fe_sub_twice(g, yy);                    // -y² - x²
    let e = fe_add(fe_square(fe_add(p.x, p.y)), h); // 2xy
    let f = fe_sub_twice(g, fe_square(p.z));        // y² - x² - 2z²
    return quotients(e, f, g, h);
}

// p + q, from q's term and zz = 2·z₁·z₂.
fn add_term(p: Point, q: Term, zz: Fe) -> Point {
    let c = fe_mul(fe_mul(p.e, p.h), q.product); // 2d·t₁·t₂
    let a = fe_mul(fe_sub(p.y, p.x), q.minus);   // (y₁ - x₁)(y₂ - x₂)
    let b = fe_mul(fe_add(p.y, p.x), q.plus);    // (y₁ + x₁)(y₂ + x₂)
    return quotients(fe_sub(b, a), fe_sub(zz, c), fe_add(zz, c), fe_add(b, a));
}

fn point_add(p: Point, q: Point) -> Point {
    return add_term(p, term_of(q), fe_double(fe_mul(p.z, q.z)));
}
