// Fills in y for compressed points. If there is no such y, decode.wgsl refuses the point.
//
// With p - 1 = 2^TWOS · odd, this is Tonelli and Shanks with a fixed number of rounds. Throughout,
// root² = v·error, and each round halves the order of the error. TWOS is 1 for most of these
// curves, which leaves no round at all; for P-224 it is 96. Unit 0 is the start, and the
// others are the rounds.

fn run() {
    let x = operand(0u);
    let y = operand(1u);
    let prefix = word(operand(2u), 0u); // 2 or 3 if compressed, for even and odd y
    let half_odd = operand(3u);         // (odd - 1)/2
    var root = load(SPARE);
    var error = load(SPARE + 1u);
    var unity = load(SPARE + 2u);       // of order 2^(TWOS - unit + 1)
    for (var unit = job.first; unit < job.last; unit++) {
        if unit == 0u {
            let v = curve_side(fe_read(x));
            let w = fe_power_var_time(v, half_odd);
            root = fe_mul(w, v);
            error = fe_mul(w, root);
            unity = ROOT_OF_UNITY;
        } else if TWOS > 1u {
            var sign = error;
            for (var i = unit + 1u; i < TWOS; i++) {
                sign = fe_square(sign);
            }
            let fine = fe_is_zero(fe_sub(sign, FE_ONE));
            root = fe_select(fe_mul(root, unity), root, fine);
            unity = fe_square(unity);
            error = fe_select(fe_mul(error, unity), error, fine);
        }
    }
    store(SPARE, root);
    store(SPARE + 1u, error);
    store(SPARE + 2u, unity);
    if job.last == TWOS && prefix != 4u {
        fe_write(y, negate_if(root, 0u - ((u32(fe_number(root)[0]) ^ prefix) & 1u)));
    }
}
