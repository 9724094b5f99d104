// The whole point k·P, from P = (x, y) and the ladder's k·P = (x0 : z0) and (k+1)·P = (x1 : z1).
// The addition law, solved for y0 (Okeya and Sakurai; Brier and Joye), is in affine terms
//
//     2y·y0 = 2b + (a + x·x0)(x + x0) - x1·(x - x0)².
//
// Below, both sides are multiplied by z0²·z1.

//! import entry/thread
//! import curve/rungs
//! slot point: P, affine
//! slot rungs
//! slot result: Jacobian

fn run() {
    let p = load_affine(slot_point());
    let r = load_rungs(slot_rungs());

    let xz = fe_mul(p.x, r.z0);
    let left = fe_sub(fe_mul(p.x, r.x0), times_minus_a(r.z0));    // a·z0 + x·x0
    let product = fe_mul(left, fe_add(xz, r.x0));                 // times x·z0 + x0
    let gap = fe_mul(fe_square(fe_sub(xz, r.x0)), r.x1);          // x1·(x·z0 - x0)²
    let twice_b = fe_double(fe_mul(CURVE_B, fe_square(r.z0)));    // 2b·z0²
    let numerator = fe_sub(fe_mul(fe_add(twice_b, product), r.z1), gap);
    let w = fe_mul(fe_mul(fe_double(p.y), r.z0), r.z1);           // 2y·z0·z1
    let z = fe_mul(w, r.z0); // y0 = numerator/z, and z = 0 if k·P is infinity
    let point = Jacobian(fe_mul(fe_mul(w, r.x0), z), fe_mul(numerator, fe_square(z)), z);

    // For k = n - 1 the second point is infinity, and says nothing. Then k·P is -P.
    let negated = Jacobian(p.x, fe_neg(p.y), FE_ONE);
    store_point(slot_result(), 0u, point_select(point, negated, fe_is_zero(r.z1)));
    check_in_slot(slot_result());
}
