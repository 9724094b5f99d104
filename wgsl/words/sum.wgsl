// z = x + y or x - y mod m, for x and y below m. z has a word more than m.

fn run() {
    let z = operand(0u);
    let x = operand(1u);
    let y = operand(2u);
    let m = operand(3u);
    let subtracting = job.args[0].x != 0u;
    if subtracting {
        _ = add(z, z, m, 0u - subtract(z, x, y, 0u, ~0u));
    } else {
        _ = add(z, x, y, ~0u);
        reduce_small(z, m, 1u);
    }
}
