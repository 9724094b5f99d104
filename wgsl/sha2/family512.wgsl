// SHA-384 and SHA-512, as sha2/hash takes them. The table gives each its initial_state.

//! import sha2/sha512
//! expects Block

fn absorb(state: State, block: Block) -> State {
    var doubles = array<Double, 16>();
    for (var j = 0u; j < 16u; j++) { // unroll
        doubles[j] = double(block[2u * j + 1u], block[2u * j]);
    }
    return compress(state, doubles);
}

fn state_word(state: State, j: u32) -> u32 {
    return select(high(state[j / 2u]), low(state[j / 2u]), j % 2u == 1u);
}
