// The table of powers, for limbs of up to 38 bits in cells of 64. Every window reads the whole
// table, so an entry leaves out the empty bits: first come the limbs' low words, then their
// high 6 bits, five to a word.

//! expects Number ENTRY_CELLS
//! constant LIMBS: in each lane

const_assert 4u * ENTRY_CELLS >= LIMBS + (LIMBS + 4u) / 5u;

alias Entry = array<vec4<u32>, ENTRY_CELLS>;

fn to_entry(x: Number) -> Entry {
    var e = Entry();
    for (var j = 0u; j < LIMBS; j++) { // unroll
        const top = LIMBS + j / 5u;
        e[j / 4u][j % 4u] = x[j / 2u][j % 2u * 2u];
        e[top / 4u][top % 4u] |= x[j / 2u][j % 2u * 2u + 1u] << (j % 5u * 6u);
    }
    return e;
}

fn from_entry(e: Entry) -> Number {
    var x = Number();
    for (var j = 0u; j < LIMBS; j++) { // unroll
        const top = LIMBS + j / 5u;
        x[j / 2u][j % 2u * 2u] = e[j / 4u][j % 4u];
        x[j / 2u][j % 2u * 2u + 1u] = (e[top / 4u][top % 4u] >> (j % 5u * 6u)) & 63u;
    }
    return x;
}
