// Joins the limbs of an exponentiation's result into words, and reduces it fully. The result
// is below m·2^excess, and has a word more than m.

fn run() {
    let f = format();
    let result = operand(0u);
    let excess = job.args[1].y;
    var pending = 0u; // the bits that do not yet make a word, and how many they are
    var held = 0u;
    var next = 0u;
    for (lane = 0u; lane < f.lanes; lane++) {
        for (var bit = 0u; bit < f.limbs * f.cell_bits; bit += min(f.cell_bits, 32u)) {
            let count = min(f.width - bit % f.cell_bits, 32u);
            let packed = vectors[row(ACC * f.cells + bit / 128u, f.lanes)][(bit / 32u) % 4u];
            let piece = (packed >> (bit % 32u)) & low_mask(count);
            pending |= piece << held;
            held += count;
            if held >= 32u {
                if next < result.words {
                    set_word(result, next, pending);
                }
                next++;
                held -= 32u;
                pending = (piece >> 1u) >> (count - held - 1u);
            }
        }
    }
    if next < result.words {
        set_word(result, next, pending);
    }
    reduce_small(result, operand(1u), excess);
}
