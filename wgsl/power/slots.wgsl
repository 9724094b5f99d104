// The numbers of an exponentiation lie in slots of the program's workspace, which is the start of
// `vectors`. In each lane a number is a few 16-byte cells, with its limbs packed in 16, 32 or 64 bits.

const ACC = 0u;           // the running power, between dispatches
const MODULUS = 1u;
const FACTOR = 2u;        // multiplies the power at the end, which also leaves the Montgomery form
const ONE = 3u;
const BASE = 4u;
const RADIX_SQUARED = 5u; // R^2 mod m, which takes a number into Montgomery form, or a root of it
const INPUTS = 5u;        // how many slots, from MODULUS on, are filled at the start
const TABLE = 6u;         // slots from here on are powers of the base; see `powers`

// Where one of this thread's cells lies, if `lanes` threads share an item.
fn cell_address(cell: u32, lanes: u32) -> u32 {
    return ((cell * dispatch.parts + part) * dispatch.stride + item) * lanes + lane;
}

// The n lowest bits, for n up to 32.
fn low_mask(n: u32) -> u32 {
    return select((1u << (n & 31u)) - 1u, ~0u, n >= 32u);
}
