// base^exponent · factor mod m, for odd m: the one exponent loop of every method.
//
// A method supplies Montgomery arithmetic, with some radix R, on the three numbers below:
//
//     enter()      acc, from limbs into the method's own form
//     prepare()    derives what the method needs from the modulus
//     multiply()   acc = acc · factor / R
//     square()     acc = acc · acc / R
//     leave()      acc, back into exact limbs
//
// Drivers inline every call, so the work is a list of moves, and each of those functions is
// called in one place. A unit is a move.

alias Number = array<vec4<u32>, CELLS>;

var<private> acc: Number;
var<private> factor: Number;
var<private> modulus: Number;

// Load acc, square it, multiply it, store it. Slots may be NONE. All of it is public.
struct Move {
    source: u32,
    squarings: u32,
    factor: u32,
    destination: u32,
}

const NONE = 0xffu;
const BY_DIGIT = 0xfeu; // the factor is the table entry that the exponent's next digit names

// Where the moves come from.
const FIXED_WINDOWS = 0u;
const FIXED_WINDOWS_VAR_TIME = 1u; // the table is read at the digit's address
const LISTED_VAR_TIME = 2u;        // sliding windows, which the host has planned
const LIST_AT = 64u;               // in `uniforms`, after the modulus

// Move i with fixed windows of `width` bits. The moves are the same for every exponent.
fn fixed_move(i: u32, width: u32, moves: u32) -> Move {
    let size = 1u << width;
    if i < 2u {
        return Move(TABLE + i, 0u, TABLE + 2u, TABLE + i); // 1 and the base, times R
    } else if i < size {
        return Move(NONE, 0u, TABLE + 1u, TABLE + i);      // base^i
    } else if i == moves - 1u {
        return Move(NONE, 0u, FACTOR, NONE);
    } else if i == size {
        return Move(TABLE, 0u, BY_DIGIT, NONE);            // the top digit
    }
    return Move(NONE, width, BY_DIGIT, NONE);
}

fn listed_move(i: u32) -> Move {
    let packed = uniforms[LIST_AT + i / 4u][i % 4u];
    return Move(packed & 0xffu, (packed >> 8u) & 0xffu, (packed >> 16u) & 0xffu, packed >> 24u);
}

fn load_acc(slot: u32) {
    for (var c = 0u; c < CELLS; c++) { // unroll
        acc[c] = vectors[row(slot * CELLS + c, LANES)];
    }
}

fn store_acc(slot: u32) {
    for (var c = 0u; c < CELLS; c++) { // unroll
        vectors[row(slot * CELLS + c, LANES)] = acc[c];
    }
}

// factor = slot `wanted`. It reads all of the slots first..first+count-1, so that the addresses
// show only those two numbers. A count above 1 is a multiple of SCAN.
fn select_factor(first: u32, count: u32, wanted: u32) {
    for (var c = 0u; c < CELLS; c++) { // unroll
        factor[c] = vec4(0u);
    }
    for (var base = first; base < first + count; base += SCAN) {
        for (var s = 0u; s < SCAN; s++) { // unroll
            let slot = min(base + s, first + count - 1u);
            let chosen = vec4(mask(slot == wanted));
            for (var c = 0u; c < CELLS; c++) { // unroll
                factor[c] |= vectors[row(slot * CELLS + c, LANES)] & chosen;
            }
        }
    }
}

fn run() {
    let exponent = operand(0u);
    let mode = job.args[0].x;
    let width = job.args[0].y;
    let moves = job.args[0].z;

    if job.first == 0u && CONVERTS != 0u {
        for (var slot = MODULUS; slot < MODULUS + INPUTS; slot++) {
            load_acc(slot);
            enter();
            store_acc(slot);
        }
    }
    load_acc(MODULUS);
    modulus = acc;
    prepare();
    load_acc(ACC);

    for (var i = job.first; i < job.last; i++) {
        var next = fixed_move(i, width, moves);
        if mode == LISTED_VAR_TIME {
            next = listed_move(i);
        }
        if next.source != NONE {
            load_acc(next.source);
        }
        for (var s = 0u; s < next.squarings; s++) {
            square();
        }
        if next.factor != NONE {
            var wanted = next.factor;
            var first = next.factor;
            var count = 1u;
            if next.factor == BY_DIGIT {
                wanted = TABLE + (bits_at(exponent, i32((moves - 2u - i) * width)) & low_mask(width));
                if mode == FIXED_WINDOWS_VAR_TIME {
                    first = wanted;
                } else {
                    first = TABLE;
                    count = 1u << width;
                }
            }
            select_factor(first, count, wanted);
            multiply();
        }
        if next.destination != NONE {
            store_acc(next.destination);
        }
    }

    if job.last == moves {
        leave();
    }
    store_acc(ACC);
}
