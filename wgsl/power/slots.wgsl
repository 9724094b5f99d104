// The numbers of an exponentiation lie in slots of `vectors`. In each lane a number is a few
// 16-byte cells, with its limbs packed in 16, 32 or 64 bits.

const ACC = 0u;           // the running power, between dispatches
const MODULUS = 1u;
const FACTOR = 2u;        // multiplies the power at the end, which also leaves the Montgomery form
const ONE = 3u;
const BASE = 4u;
const RADIX_SQUARED = 5u; // R^2 mod m, which takes a number into Montgomery form
const INPUTS = 5u;        // how many slots, from MODULUS on, are filled at the start
const SPARE = 6u;
const TABLE = 7u;         // slots from here on are powers of the base; see `powers`

// How a method holds numbers, for the kernels that serve all methods.
struct Format {
    width: u32, // bits in a limb
    limbs: u32, // in each lane
    lanes: u32,
    cell_bits: u32,
    cells: u32,
}

fn format() -> Format {
    return Format(job.args[0].x, job.args[0].y, job.args[0].z, job.args[0].w, job.args[1].x);
}

// The n lowest bits, for n up to 32.
fn low_mask(n: u32) -> u32 {
    return select((1u << (n & 31u)) - 1u, ~0u, n >= 32u);
}
