// k·P by Szerwinski and Güneysu's left-to-right double-and-add, in mixed affine-Jacobian
// coordinates. Every bit costs both formulas, and a mask picks the result. A unit is a bit.
//
// The scalar is folded, so P is added to 2j·P with 2j <= k < n/2. That is neither P nor -P,
// and it is infinity only for j = 0, which add_term mends.

fn run() {
    let k = operand(0u);
    let result = job.args[0].x;
    let p = Affine(load(INPUT), negate_if(load(INPUT + 1u), word(k, k.words - 1u)));
    var acc = Jacobian();
    if job.first != 0u {
        acc = load_point(result);
    }
    for (var unit = job.first; unit < job.last; unit++) {
        let bit = bits_at(k, i32(BITS - 1u - unit)) & 1u;
        acc = point_double(acc);
        acc = add_term(acc, Jacobian(p.x, p.y, FE_ONE), point_add_affine(acc, p), bit - 1u);
    }
    store_point(result, acc);
}
