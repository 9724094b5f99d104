// Takes a point in, and fails the item unless its coordinates are below p and it is on the
// curve. The group has prime order, so nothing more is needed.

fn run() {
    let x = operand(0u);
    let y = operand(1u);
    let prime = operand(2u);
    let p = Affine(fe_read(x), fe_read(y));
    fail_if(!less(x, prime, 0u) || !less(y, prime, 0u) || !on_curve(p), job.args[0].x);
    store(INPUT, p.x);
    store(INPUT + 1u, p.y);
}
