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
    e: Loose,
    h: Loose, // t = e·h
}

// A point that is ready to be added, but for its z.
struct Term {
    plus: Loose,  // y + x
    minus: Loose, // y - x
    product: Fe,  // 2d·t
}

fn point_of(x: Fe, y: Fe) -> Point {
    return Point(x, y, FE_ONE, loose(x), loose(y));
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
    return Point(load(slot, 0u), load(slot, 1u), load(slot, 2u), Loose(load(slot, 3u)), Loose(load(slot, 4u)));
}

// It also checks the slot in.
fn store_point(slot: Slot, p: Point) {
    store(slot, 0u, p.x);
    store(slot, 1u, p.y);
    store(slot, 2u, p.z);
    store(slot, 3u, p.e.limbs);
    store(slot, 4u, p.h.limbs);
    check_in_slot(slot);
}

fn term_of(p: Point) -> Term {
    return Term(loose_add(p.y, p.x), loose_sub(p.y, p.x), fe_mul(fe_mul_loose(p.e, p.h), CURVE_2D));
}

// The term of -p, if the mask is all ones.
fn negate_term_if(t: Term, chosen: u32) -> Term {
    let product = fe_select(t.product, fe_neg(t.product), chosen);
    return Term(loose_select(t.plus, t.minus, chosen), loose_select(t.minus, t.plus, chosen), product);
}

// (e/g, h/f), which is how both formulas end.
fn quotients(e: Loose, f: Loose, g: Loose, h: Loose) -> Point {
    return Point(fe_mul_loose(e, f), fe_mul_loose(g, h), fe_mul_loose(f, g), e, h);
}

// 2p. Beside the RFC's, e, f, g and h are all negated.
fn point_double(p: Point) -> Point {
    let xx = fe_square(p.x);
    let yy = fe_square(p.y);
    let sum = fe_add(xx, yy);
    let e = loose_sub(fe_square_loose(loose_add(p.x, p.y)), sum); // 2xy
    let f = fe_sub_both(yy, xx, fe_square(p.z));                  // y² - x² - 2z²
    let g = loose_sub(yy, xx);                                    // y² - x²
    let h = loose_sub(FE_ZERO, sum);                              // -y² - x²
    return quotients(e, loose(f), g, h);
}

// p + q, from q's term and zz = 2·z₁·z₂.
fn add_term(p: Point, q: Term, zz: Fe) -> Point {
    let c = fe_mul(fe_mul_loose(p.e, p.h), q.product);  // 2d·t₁·t₂
    let a = fe_mul_loose(loose_sub(p.y, p.x), q.minus); // (y₁ - x₁)(y₂ - x₂)
    let b = fe_mul_loose(loose_add(p.y, p.x), q.plus);  // (y₁ + x₁)(y₂ + x₂)
    return quotients(loose_sub(b, a), loose_sub(zz, c), loose_add(zz, c), loose_add(b, a));
}

fn point_add(p: Point, q: Point) -> Point {
    return add_term(p, term_of(q), fe_double(fe_mul(p.z, q.z)));
}
