// Multiply-adds and nothing else, to measure the ceiling of one multiplier. A unit is 256 of
// them, in 16 independent columns. Each row has another factor, and pairs the
// limbs with other columns, so that a compiler can neither skip nor merge any.

fn run() {
    let state = operand(0u);
    var limbs = array<Limb, 16>();
    var columns = array<Column, 16>();
    for (var j = 0u; j < 16u; j++) { // unroll
        limbs[j] = Limb(word(state, 1u + j));
    }
    let seed = word(state, 0u);
    for (var unit = job.first; unit < job.last; unit++) {
        for (var i = 0u; i < 16u; i++) { // unroll
            let x = Limb((seed + unit * (2u * i + 1u)) & 0xffffu);
            for (var j = 0u; j < 16u; j++) { // unroll
                columns[j] = multiply_add(limbs[(i + j) % 16u], x, columns[j]);
            }
        }
    }
    var sum = word(state, 17u);
    for (var j = 0u; j < 16u; j++) { // unroll
        sum += digest(columns[j]) * (2u * j + 1u);
    }
    set_word(state, 17u, sum);
}
