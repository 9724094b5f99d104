// Multiply-adds and nothing else, to measure the ceiling of one unit. A round is 256 of them,
// in 16 independent columns. Each row has another factor, and pairs the limbs with other columns,
// so that a compiler can neither skip nor merge any. Besides benchmarks, it serves the race for doubles, which drops its results.

//! import entry/thread
//! import $columns
//! operand seed
//! operand limbs: 16 of them
//! operand sum: of all the columns, each with another weight

fn run() {
    var limbs = array<Limb, 16>();
    var columns = array<Column, 16>();
    for (var j = 0u; j < 16u; j++) { // unroll
        limbs[j] = Limb(word(operand_limbs(), j));
    }
    let seed = word(operand_seed(), 0u);
    for (var round = dispatch.first; round < dispatch.last; round++) {
        for (var i = 0u; i < 16u; i++) { // unroll
            let x = Limb((seed + round * (2u * i + 1u)) & 0xffffu);
            for (var j = 0u; j < 16u; j++) { // unroll
                columns[j] = multiply_add(limbs[(i + j) % 16u], x, columns[j]);
            }
        }
    }
    var sum = word(operand_sum(), 0u);
    for (var j = 0u; j < 16u; j++) { // unroll
        sum += digest(columns[j]) * (2u * j + 1u);
    }
    check_out(operand_sum());
    set_word(operand_sum(), 0u, sum);
    check_in(operand_sum());
}
