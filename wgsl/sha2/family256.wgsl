// SHA-224 and SHA-256, as sha2/hash takes them.

//! import sha2/sha256
//! expects Block DIGEST_WORDS

// FIPS 180-4, section 5.3.2.
const INITIAL_224 = State(
    vec4(0xc1059ed8u, 0x367cd507u, 0x3070dd17u, 0xf70e5939u),
    vec4(0xffc00b31u, 0x68581511u, 0x64f98fa7u, 0xbefa4fa4u),
);

fn initial_state() -> State {
    if DIGEST_WORDS == 7u {
        return INITIAL_224;
    }
    return INITIAL;
}

fn absorb(state: State, block: Block) -> State {
    return compress(state, block);
}

fn state_word(state: State, j: u32) -> u32 {
    return select(state.first, state.second, j >= 4u)[j % 4u];
}
