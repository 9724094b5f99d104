// The whole point k·P, from P = (x, y) and the ladder's k·P = (x0 : z0) and (k+1)·P = (x1 : z1).
// The addition law, solved for y0 (Okeya and Sakurai; Brier and Joye), is in affine terms
//
//     2y·y0 = 2b + (a + x·x0)(x + x0) - x1·(x - x0)².

fn run() {
    let p = load_affine(INPUT);
    let x0 = load(SPARE);
    let z0 = load(SPARE + 1u);
    let x1 = load(SPARE + 2u);
    let z1 = load(SPARE + 3u);

    let xz = fe_mul(p.x, z0);
    let product = fe_mul(fe_sub(fe_mul(p.x, x0), times_minus_a(z0)), fe_add(xz, x0));
    let sum = fe_add(fe_double(fe_mul(CURVE_B, fe_square(z0))), product);
    let numerator = fe_sub(fe_mul(z1, sum), fe_mul(x1, fe_square(fe_sub(xz, x0))));
    let w = fe_mul(fe_double(p.y), fe_mul(z0, z1));
    let z = fe_mul(w, z0); // y0 = numerator/z, and z = 0 if k·P is infinity
    let point = Jacobian(fe_mul(fe_mul(x0, w), z), fe_mul(numerator, fe_square(z)), z);

    // For k = n - 1 the second point is infinity, and says nothing. Then k·P is -P.
    store_point(job.args[0].x, point_select(point, Jacobian(p.x, fe_neg(p.y), FE_ONE), fe_is_zero(z1)));
}
