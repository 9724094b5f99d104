// base^exponent · factor mod m, for odd m: the one exponent loop of every method.
//
// Drivers inline every call, so the work is a list of moves, and each of the method's functions is
// called in one place. The first few moves build the table; each of the others is a round.

//! import power/numbers
//! import $entry
//! import $method
//! import $entries
//! constant ENTRIES: of the table of powers
//! constant ENTRY_CELLS: of an entry, in each lane
//! constant SCAN: entries that are read at a time
//! constant LIST: the cell of `uniforms` at which listed moves begin
//! constant CONVERTS: whether enter() does anything
//! operand exponent: unused if the moves are listed
//! mode schedule: where the moves come from
//! mode window: its width in bits, for fixed windows
//! mode radix_squarings: how many turn the slot RADIX_SQUARED into R^2 mod m
//! argument moves: all of them
//! argument table_moves: the first ones, which every dispatch repeats

// Drivers give private memory only to the threads that are running, so this table does not
// limit the size of a chunk. It does not outlast a dispatch, and each builds it anew. WGSL
// promises only 8 KiB of private memory, so methods with long numbers set ENTRIES to 1, and
// their table goes on in `vectors`.
const PRIVATE_TABLE = ENTRIES > 1u;
var<private> powers: array<Entry, ENTRIES>;

// Load acc, square it, multiply it, store it in the table. Slots may be NONE. All of it is public.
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

// Move i with fixed windows of `width` bits. The moves are the same for every exponent.
fn fixed_move(i: u32, width: u32, moves: u32) -> Move {
    let size = 1u << width;
    var next = Move(NONE, width, BY_DIGIT, NONE);
    if i < 2u {
        next = Move(RADIX_SQUARED, 0u, ONE + i, TABLE + i); // 1 and the base, times R
    } else if i < size {
        next = Move(NONE, 0u, TABLE + 1u, TABLE + i);       // base^i
    } else if i == moves - 1u {
        next = Move(NONE, 0u, FACTOR, NONE);
    } else if i == size {
        next = Move(TABLE, 0u, BY_DIGIT, NONE);             // the top digit
    }
    return next;
}

// The list follows what a method keeps of the modulus in `uniforms`.
// A move is packed into a word, a byte for each member in their order.
fn listed_move(i: u32) -> Move {
    let packed = uniforms[LIST + i / 4u][i % 4u];
    return Move(packed & 0xffu, (packed >> 8u) & 0xffu, (packed >> 16u) & 0xffu, packed >> 24u);
}

// factor = a slot. The address shows which.
fn load(slot: u32) {
    if PRIVATE_TABLE && slot >= TABLE {
        factor = from_entry(powers[slot - TABLE]);
    } else {
        fetch(slot);
    }
}

// A slot of the table = acc.
fn store_entry(slot: u32) {
    if PRIVATE_TABLE {
        powers[slot - TABLE] = to_entry(acc);
    } else {
        store(slot);
    }
}

// factor = powers[digit]. Unlike a slot, the digit may differ between a workgroup's threads.
fn load_var_time(digit: u32) {
    if PRIVATE_TABLE {
        factor = from_entry(powers[digit]);
    } else {
        load(TABLE + digit);
    }
}

// factor = powers[digit], in constant time: it reads every entry. It waits for memory once for
// every SCAN entries, which divides their number.
fn load_secret(digit: u32, entries: u32) {
    var entry = Entry();
    for (var first = 0u; first < entries; first += SCAN) {
        for (var s = 0u; s < SCAN; s++) { // unroll
            let chosen = vec4(mask(first + s == digit));
            for (var c = 0u; c < ENTRY_CELLS; c++) { // unroll
                if PRIVATE_TABLE {
                    entry[c] |= powers[first + s][c] & chosen;
                } else {
                    entry[c] |= vectors[cell_address((TABLE + first + s) * CELLS + c, LANES)] & chosen;
                }
            }
        }
    }
    factor = from_entry(entry);
}

// Overwrites the table. A compiler cannot tell that the read at the end gives 0, and so has to
// keep the writes.
fn wipe(entries: u32) {
    for (var i = 0u; i < min(entries, ENTRIES); i++) {
        powers[i] = Entry();
    }
    acc[0] |= powers[dispatch.two - 2u][dispatch.two - 2u];
}

fn run() {
    let exponent = operand_exponent();
    let schedule = mode_schedule();
    let width = mode_window();
    let moves = argument_moves();
    let table_moves = argument_table_moves();

    if dispatch.first == 0u && CONVERTS != 0u {
        for (var slot = MODULUS; slot < MODULUS + INPUTS; slot++) {
            load(slot);
            acc = factor;
            enter();
            store(slot);
        }
    }
    load(MODULUS);
    modulus = factor;
    prepare();

    // Beat 0 only wastes time. Then come the table's moves, and then this dispatch's rounds.
    for (var beat = 0u; beat <= table_moves + dispatch.last - dispatch.first; beat++) {
        let n = beat - 1u;
        let i = select(n, n + dispatch.first, n >= table_moves);
        var next = fixed_move(i, width, moves);
        if schedule == LISTED_VAR_TIME {
            next = listed_move(i);
        }
        if next.source == RADIX_SQUARED {
            next.squarings = mode_radix_squarings();
        }
        if n == table_moves && dispatch.first != 0u { // resume from where the last dispatch ended
            next.source = ACC;
        }
        if beat == 0u {
            // Workgroups that start together would all read their tables at the same time, while
            // the multipliers stand idle. A few idle squarings put them out of step.
            let phase = ((group_index() * 0x9e3779b1u) >> 16u) % (width + 1u);
            next = Move(NONE, select(0u, phase, schedule == FIXED_WINDOWS), NONE, NONE);
        }

        // Read now, so that the squarings hide the wait for memory.
        let digit = bits_at(exponent, i32((moves - 2u - i) * width)) & low_mask(width);
        if next.source != NONE {
            load(next.source);
            acc = factor;
        }
        for (var s = 0u; s < next.squarings; s++) {
            square();
        }
        if next.factor != NONE {
            if next.factor != BY_DIGIT {
                load(next.factor);
            } else if schedule == FIXED_WINDOWS_VAR_TIME {
                load_var_time(digit);
            } else {
                load_secret(digit, 1u << width);
            }
            multiply();
        }
        if next.destination != NONE {
            store_entry(next.destination);
        }
    }

    if table_moves + dispatch.last == moves {
        leave();
    }
    wipe(table_moves);
    store(ACC);
}
