// One thread an item, modulo a constant prime whose shape shortens the reduction.

//! import $unit
//! expects acc factor Number
//! constant LIMBS

fn unpack(x: Number) -> Fe {
    var limbs = Fe();
    for (var j = 0u; j < LIMBS; j++) { // unroll
        limbs[j] = bitcast<i32>(x[j / 4u][j % 4u]);
    }
    return limbs;
}

fn set_acc(limbs: Fe) {
    for (var j = 0u; j < LIMBS; j++) { // unroll
        acc[j / 4u][j % 4u] = bitcast<u32>(limbs[j]);
    }
}

fn enter() {}

fn prepare() {}

fn multiply() {
    set_acc(fe_mul(unpack(acc), unpack(factor)));
}

fn square() {
    set_acc(fe_square(unpack(acc)));
}

fn leave() {
    set_acc(fe_canonical(unpack(acc)));
}
