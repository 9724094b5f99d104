// Joins the limbs of an exponentiation's result into words, and reduces it fully.

//! import entry/thread
//! import words/words
//! import power/format
//! operand result: has a word more than m, and starts at 0
//! operand modulus: m
//! argument excess: the limbs stand for a number below m·2^excess

fn run() {
    let f = format();
    let result = operand_result();
    var pending = 0u; // the bits that do not yet make a word, and how many they are
    var held = 0u;
    var next = 0u;
    for (lane = 0u; lane < f.lanes; lane++) {
        var cell = vec4(0u);
        for (var bit = 0u; bit < f.limbs * f.cell_bits; bit += min(f.cell_bits, 32u)) {
            if bit % 128u == 0u {
                cell = vectors[cell_address(ACC * f.cells + bit / 128u, f.lanes)];
            }
            let pair = select(cell.xy, cell.zw, (bit & 64u) != 0u);
            let packed = select(pair.x, pair.y, (bit & 32u) != 0u);
            let count = min(f.width - (bit & (f.cell_bits - 1u)), 32u);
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
    reduce_small(result, operand_modulus(), argument_excess());
    check_in(result);
}
