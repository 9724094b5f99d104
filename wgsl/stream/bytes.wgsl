// The host's numbers are big-endian bytes, and memory is read as little-endian words.

fn swap_bytes(x: u32) -> u32 {
    return (x << 24u) | ((x & 0xff00u) << 8u) | ((x >> 8u) & 0xff00u) | (x >> 24u);
}

// Sets `to`, which is still 0, to the bytes of `source` in reverse, under a mask. The two have one
// length. It returns the imprint of what it wrote.
fn set_reversed(to: Num, source: Num, keep: u32) -> u32 {
    var change = 0u;
    for (var i = 0u; i < to.words; i += 4u) {
        let w = four_words(source, to.words - 4u - i) & vec4(keep);
        let reversed = vec4(swap_bytes(w.w), swap_bytes(w.z), swap_bytes(w.y), swap_bytes(w.x));
        set_four_words(to, i, reversed);
        change += four_imprints(to, i, reversed);
    }
    return change;
}
