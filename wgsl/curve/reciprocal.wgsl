// The inverse of one element, in constant time. A round is a limb's worth of division steps.

//! import curve/field
//! import words/division_steps

const STEPS = WIDTH;
const ENOUGH_STEPS = BITS * STEPS_FOR_BITS / BITS_FOR_STEPS + 1u;

// 1/a, for an a that is not 0. As an integer, the element a is x = a·R mod p.
//
// Throughout, d·x = f·R² and e·x = g·R² modulo p. In the end f = ±1, and so ±d is R/a.
fn fe_reciprocal(a: Fe) -> Fe {
    var delta = FIRST_DELTA;
    var f = FE_PRIME;
    var g = fe_canonical(a);
    var d = FE_ZERO;
    var e = FE_RADIX;
    for (var done = 0u; done < ENOUGH_STEPS; done += STEPS) {
        let t = division_steps(delta, bitcast<u32>(fe_limbs(f)[0]), bitcast<u32>(fe_limbs(g)[0]));
        let for_f = bitcast<vec2<i32>>(t.f.yz);
        let for_g = bitcast<vec2<i32>>(t.g.yz);
        delta = t.delta;

        let next_f = fe_mix_exactly(for_f.x, f, for_f.y, g);
        g = fe_mix_exactly(for_g.x, f, for_g.y, g);
        f = next_f;

        let next_d = fe_mix(for_f.x, d, for_f.y, e);
        e = fe_mix(for_g.x, d, for_g.y, e);
        d = next_d;
    }
    return fe_select(d, fe_neg(d), sign_of(bitcast<u32>(fe_limbs(f)[LIMBS - 1u])));
}
