// base^(2^k) · factor mod m, for odd m. With the base for a factor, that serves RSA's usual public
// exponents, such as 3, 17 and 65537. With k = 0 it is a product. It takes every method but RNS. So
// short a power would spend much of its time on the slots of power/power.
//
// A round is a product:
//
//     R^2                   by the first squarings, if there are any
//     base · R              by a multiplication
//     base^(2^k) · R        by k squarings
//     base^(2^k) · factor   by a multiplication, which also leaves the Montgomery form

//! import power/cut
//! import $entry
//! import $method
//! operand modulus
//! operand radix_squared: R^2 mod m, once it has had the first squarings
//! operand base
//! operand factor
//! mode radix_squarings: how many those are
//! argument k

fn run() {
    let entering = mode_radix_squarings();
    let leaving = entering + argument_k() + 1u;

    cut_number(operand_modulus());
    modulus = factor;
    prepare();
    if dispatch.first == 0u {
        cut_number(operand_radix_squared());
    } else {
        fetch(ACC);
    }
    acc = factor;

    for (var i = dispatch.first; i < dispatch.last; i++) {
        if i == entering || i == leaving {
            var x = operand_base();
            if i == leaving {
                x = operand_factor();
            }
            cut_number(x);
            multiply();
        } else {
            square();
        }
    }

    if dispatch.last > leaving {
        leave();
    }
    store(ACC);
}
