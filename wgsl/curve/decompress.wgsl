// Fills in y for compressed points. If there is no such y, curve/decode refuses the point.
//
// With p - 1 = 2^TWOS · odd, this is Tonelli and Shanks with a fixed number of rounds. Round 0 is
// the start, and each of the others halves the order of the error. TWOS is 1 for most of these
// curves, which leaves only the start; for P-224 it is 96.

//! import entry/thread
//! import curve/point
//! constant TWOS
//! operand x
//! operand y: is overwritten if the point is compressed
//! operand prefix: UNCOMPRESSED, or else a number with the parity of y, as a point's first byte is
//! operand half_odd: (odd - 1)/2
//! slot search: the state between dispatches

// The search for a square root of v = x³ + a·x + b. Throughout, root² = v·error.
struct Search {
    root: Fe,
    error: Fe,
    unity: Fe, // of order 2^(TWOS - round + 1)
}

const UNCOMPRESSED = 4u;

fn run() {
    let slot = slot_search();
    check_out_slot(slot);
    var s = Search(load(slot, 0u), load(slot, 1u), load(slot, 2u));
    for (var round = dispatch.first; round < dispatch.last; round++) {
        if round == 0u {
            let v = curve_side(fe_read(operand_x()));
            let w = fe_power_var_time(v, operand_half_odd());
            s.root = fe_mul(w, v);       // v^((odd + 1)/2)
            s.error = fe_mul(w, s.root); // v^odd
            s.unity = ROOT_OF_UNITY;
        } else if TWOS > 1u {
            var sign = s.error;
            for (var i = round + 1u; i < TWOS; i++) {
                sign = fe_square(sign);
            }
            let fine = fe_is_zero(fe_sub(sign, FE_ONE));
            s.root = fe_select(fe_mul(s.root, s.unity), s.root, fine);
            s.unity = fe_square(s.unity);
            s.error = fe_select(fe_mul(s.error, s.unity), s.error, fine);
        }
    }
    store(slot, 0u, s.root);
    store(slot, 1u, s.error);
    store(slot, 2u, s.unity);
    check_in_slot(slot);

    let prefix = word(operand_prefix(), 0u);
    if dispatch.last == TWOS && prefix != UNCOMPRESSED {
        let wrong_parity = (u32(fe_number(s.root)[0]) ^ prefix) & 1u;
        check_out(operand_y());
        fe_write(operand_y(), negate_if(s.root, 0u - wrong_parity));
    }
}
