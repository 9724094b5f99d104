// The inverse of one element, in constant time. A round is a limb's worth of division steps.

//! import curve/field
//! import words/division_steps

const STEPS = WIDTH;
const ENOUGH_STEPS = BITS * STEPS_FOR_BITS / BITS_FOR_STEPS + 1u;

// Two elements that a run of steps mixes.
struct Duo {
    first: Fe,
    second: Fe,
}

// The weights of the first sum, or of the second.
fn weights(t: Transition, n: u32) -> vec2<i32> {
    return bitcast<vec2<i32>>(select(t.f.yz, t.g.yz, n == 1u));
}

// Their two sums over 2^STEPS, as integers. The loop halves the code.
fn mixed_exactly(t: Transition, x: Duo) -> Duo {
    var sums = x;
    for (var n = 0u; n < 2u; n++) {
        sums = Duo(sums.second, fe_mix_exactly(weights(t, n).x, x.first, weights(t, n).y, x.second));
    }
    return sums;
}

// The same modulo p.
fn mixed(t: Transition, x: Duo) -> Duo {
    var sums = x;
    for (var n = 0u; n < 2u; n++) {
        sums = Duo(sums.second, fe_mix(weights(t, n).x, x.first, weights(t, n).y, x.second));
    }
    return sums;
}

// 1/a, for an a that is not 0. As an integer, the element a is x = a·R mod p.
//
// Throughout, d·x = f·R² and e·x = g·R² modulo p. In the end f = ±1, and so ±d is R/a.
fn fe_reciprocal(a: Fe) -> Fe {
    var delta = FIRST_DELTA;
    var fg = Duo(FE_PRIME, fe_canonical(a));
    var de = Duo(FE_ZERO, FE_RADIX);
    for (var done = 0u; done < ENOUGH_STEPS; done += STEPS) {
        let t = division_steps(delta, bitcast<u32>(fe_limbs(fg.first)[0]), bitcast<u32>(fe_limbs(fg.second)[0]));
        delta = t.delta;
        fg = mixed_exactly(t, fg);
        de = mixed(t, de);
    }
    return fe_select(de.first, fe_neg(de.first), sign_of(bitcast<u32>(fe_limbs(fg.first)[LIMBS - 1u])));
}
