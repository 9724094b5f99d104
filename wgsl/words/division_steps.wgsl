// The division steps of Bernstein and Yang. For an odd f, a step takes (δ, f, g) to
//
//     (1 - δ, g, (g - f)/2)             if δ > 0 and g is odd,
//     (1 + δ, f, (g + (g mod 2)·f)/2)   otherwise.
//
// From (1/2, m, x), with 0 <= x <= m <= 2^b, that reaches g = 0 and f = ±gcd(m, x) in n steps if
// 4096n > 9437b. The proof is DIVSTEP_ENDTOEND_BITS_SIMPLE in HOL Light's library.
//
// A run of STEPS steps depends only on as many low bits of f and g, and amounts to
//
//     f' = (u·f + v·g)/2^STEPS,    g' = (q·f + r·g)/2^STEPS,    |u| + |v|, |q| + |r| <= 2^STEPS.

//! expects STEPS

// That n is b·STEPS_FOR_BITS/BITS_FOR_STEPS + 1.
const STEPS_FOR_BITS = 9437u;
const BITS_FOR_STEPS = 4096u;

const FIRST_DELTA = 1u; // here δ is kept doubled

// All ones for a negative word, and else 0.
fn sign_of(x: u32) -> u32 {
    return 0u - (x >> 31u);
}

// (f, u, v) and (g, q, r) in two's complement, with only the low bits of f and g.
struct Transition {
    f: vec3<u32>,
    g: vec3<u32>,
    delta: u32,
}

// Its choices are products by 0, 1 or -1, which take fewer instructions than masks.
fn division_steps(delta: u32, f: u32, g: u32) -> Transition {
    var t = Transition(vec3(f, 1u, 0u), vec3(g, 0u, 1u), delta);
    for (var step = 0u; step < STEPS; step++) {
        let odd = t.g.x & 1u;
        let swap = odd & ((0u - t.delta) >> 31u);
        t.g += t.f * (odd - 2u * swap); // g + f if g is odd, or g - f for a swap
        t.f += t.g * swap;              // for a swap, f + (g - f)
        t.delta = 2u + t.delta * (1u - 2u * swap);
        // Halving g is doubling u and v, as all four factors are scaled by 2 for each step.
        t.g.x >>= 1u;
        t.f = vec3(t.f.x, 2u * t.f.yz);
    }
    return t;
}
