// What every kernel shares: its bindings, its place in the batch, its only ways to read and write
// memory, and its part in the checks that internal/run/stream makes on every chunk.

//! expects OPERANDS

const MOST_ARGUMENTS = 8u;
const MOST_OPERANDS = 13u; // in each part
const MOST_PARTS = 2u;
const UNIFORM_CELLS = 1024u;
const LEDGER_BINS = 256u;

// One dispatch of one step of a program. Nothing here is secret.
struct Dispatch {
    count: u32,   // items in this chunk
    stride: u32,  // count, rounded up so that every thread has an item
    first: u32,   // this dispatch does the step's rounds first..last-1
    last: u32,
    threads: u32, // threads along x that have work
    parts: u32,   // workgroups along y
    stamp: u32,   // random, and new for every dispatch
    census: u32,  // not 0 if the host asks how many workgroups run at once
    two: u32,     // 2, which the compiler must not know
    parity: u32,  // makes the XOR of all the words here 0
    arguments: array<vec4<u32>, MOST_ARGUMENTS / 4u>,
    // For each part, each operand's (address, item stride, word stride, words or cells).
    operands: array<vec4<u32>, MOST_PARTS * MOST_OPERANDS>,
}

// What threads add to at the same time. The host reads all but `items`.
struct Tally {
    started: atomic<u32>,
    resident: atomic<u32>,
    ledger: array<atomic<u32>, LEDGER_BINS>,
    items: array<atomic<u32>>, // every item's stamps, and then every item's failure
}

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<uniform> uniforms: array<vec4<u32>, UNIFORM_CELLS>;
@group(0) @binding(2) var<storage, read_write> memory: array<u32>;
@group(0) @binding(3) var<storage, read_write> vectors: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> tally: Tally;
@group(0) @binding(5) var<storage, read> table: array<vec4<u32>>;

var<private> item: u32;
var<private> part: u32; // the half of an RSA operation; otherwise 0
var<private> lane: u32; // which of the threads that share a number this is

// All ones if the condition holds, else 0. Choices on secrets are made with masks.
fn mask(condition: bool) -> u32 {
    return 0u - u32(condition);
}

// ---- Operands

// A natural number in `memory`, as 32-bit words from the least significant up.
struct Num {
    at: u32,
    stride: u32,
    words: u32,
}

// A place in `vectors`. It is the same for all threads, and so takes none of their registers.
struct Slot {
    at: u32,
    cells: u32,
}

// These two serve the functions that are written for a kernel's declarations.
fn nth_operand(n: u32) -> Num {
    let place = dispatch.operands[MOST_OPERANDS * part + n];
    return Num(place.x + item * place.y, place.z, place.w);
}

fn nth_slot(n: u32) -> Slot {
    let place = dispatch.operands[n]; // a step with slots has one part
    return Slot(place.x, place.w);
}

// Where this item's cell c of a slot lies.
fn cell_of(slot: Slot, c: u32) -> u32 {
    return slot.at + c * dispatch.stride + item;
}

// Word i of x, which is 0 beyond either end: a negative i has wrapped to a large one. It has
// no branch, since SwiftShader's compile time explodes with many of them in a loop. Indices and
// strides have at most 24 bits, and AMD's GPUs multiply faster if masks show that.
fn word(x: Num, i: u32) -> u32 {
    let inside = mask(i < x.words);
    return memory[x.at + (i & inside & 0xffffffu) * (x.stride & 0xffffffu)] & inside;
}

// A thread waits for memory when it first uses a word, and a chunk has too few threads to fill such
// waits. So the long passes over a number read four words before they use any.
fn four_words(x: Num, i: u32) -> vec4<u32> {
    return vec4(word(x, i), word(x, i + 1u), word(x, i + 2u), word(x, i + 3u));
}

// For each of those, all ones if x has it.
fn four_inside(x: Num, i: u32) -> vec4<u32> {
    return vec4(0u) - vec4<u32>(vec4(i, i + 1u, i + 2u, i + 3u) < vec4(x.words));
}

// The 32 bits of x from a public bit position up. The position may be negative.
fn bits_at(x: Num, position: i32) -> u32 {
    let i = u32(position >> 5u);
    let shift = u32(position) & 31u;
    return (word(x, i) >> shift) | ((word(x, i + 1u) << 1u) << (31u - shift));
}

// ---- The ledger
//
// Every word of `memory` and `vectors` has an imprint, and a kernel books the change that it makes
// to them. So the imprints always add up to those of the upload plus all that has been booked, and
// the last step, stream/audit, adds them up. A word that changes in any other way spoils the sum
// for good: whoever overwrites it takes off the imprint of the wrong value.

// For each address this permutes the values, and maps 0 to 0.
fn imprint(at: u32, value: u32) -> u32 {
    return (value ^ (value >> 16u)) * (2u * at + 1u);
}

// The sum of the imprints of a cell's four words.
fn cell_imprint(at: u32, value: vec4<u32>) -> u32 {
    return dot(value ^ (value >> vec4(16u)), vec4(8u * at) + vec4(1u, 3u, 5u, 7u));
}

// The same for four values as the words of x from i up. Those beyond its end must be 0.
fn four_imprints(x: Num, i: u32, values: vec4<u32>) -> u32 {
    var sum = 0u;
    for (var j = 0u; j < 4u; j++) { // unroll
        sum += imprint(x.at + (i + j) * x.stride, values[j]);
    }
    return sum;
}

fn number_imprint(x: Num) -> u32 {
    var sum = 0u;
    for (var i = 0u; i < x.words; i += 4u) {
        sum += four_imprints(x, i, four_words(x, i));
    }
    return sum;
}

fn whole_slot_imprint(slot: Slot) -> u32 {
    var sum = 0u;
    for (var c = 0u; c < slot.cells; c++) {
        let at = cell_of(slot, c);
        sum += cell_imprint(at, vectors[at]);
    }
    return sum;
}

// Only the total counts. The bins spread the traffic.
fn book(change: u32) {
    atomicAdd(&tally.ledger[(item + lane) % LEDGER_BINS], change);
}

// A number may be written to only between these two. It needs no check_out if it is still 0, and
// every word of it is set before it is read.
fn check_out(x: Num) {
    book(0u - number_imprint(x));
}

fn check_in(x: Num) {
    book(number_imprint(x));
}

// Likewise a slot. Booking each write instead would cost the main loops their registers.
fn check_out_slot(slot: Slot) {
    book(0u - whole_slot_imprint(slot));
}

fn check_in_slot(slot: Slot) {
    book(whole_slot_imprint(slot));
}

fn set_word(x: Num, i: u32, value: u32) {
    memory[x.at + i * x.stride] = value;
}

// Sets word i of x, and as many of the next three as x has. The others go to its last word first.
fn set_four_words(x: Num, i: u32, values: vec4<u32>) {
    for (var j = 0u; j < 4u; j++) { // unroll
        set_word(x, min(i + 3u - j, x.words - 1u), values[3u - j]);
    }
}

// Sets a word that is still 0, and returns the change to book in place of a check_in.
fn set_new_word(x: Num, i: u32, value: u32) -> u32 {
    set_word(x, i, value);
    return imprint(x.at + i * x.stride, value);
}

// The same for a cell.
fn set_new_cell(at: u32, value: vec4<u32>) -> u32 {
    vectors[at] = value;
    return cell_imprint(at, value);
}

// Sets any cell, and returns the change to book.
fn set_cell(at: u32, value: vec4<u32>) -> u32 {
    let before = cell_imprint(at, vectors[at]);
    return set_new_cell(at, value) - before;
}

// ---- Stamps and failures

// A thread does nothing under a damaged dispatch, which could loop for hours, and so leaves no stamp.
fn dispatch_is_intact() -> bool {
    var parity = vec4(dispatch.count, dispatch.stride, dispatch.first, dispatch.last)
        ^ vec4(dispatch.threads, dispatch.parts, dispatch.stamp, dispatch.census)
        ^ vec4(dispatch.two, dispatch.parity, 0u, 0u);
    const_assert MOST_ARGUMENTS == 8u && MOST_PARTS == 2u;
    parity ^= dispatch.arguments[0] ^ dispatch.arguments[1];
    for (var n = 0u; n < OPERANDS; n++) { // unroll
        parity ^= dispatch.operands[n] ^ dispatch.operands[MOST_OPERANDS + n];
    }
    return (parity.x ^ parity.y ^ parity.z ^ parity.w) == 0u;
}

// Adds this thread's stamp to its item's, whose sum stream/seal checks. A driver that ends loops
// early (lavapipe does, in Mesa 22) also ends this one early, and spoils the sum.
fn stamp() {
    var total = 0u;
    for (var i = 0u; i < dispatch.two; i++) {
        total += dispatch.stamp >> i;
    }
    atomicAdd(&tally.items[item], total);
}

// A failure is kept in both halves of a word, so that no flipped bit can set or clear one.
const BOTH_HALVES = 0x10001u;

// Fails this item if the condition holds, which is then public. The first failure stands.
fn fail_if(condition: bool, failure: u32) {
    if condition && atomicLoad(&tally.items[dispatch.stride + item]) == 0u {
        atomicOr(&tally.items[dispatch.stride + item], failure * BOTH_HALVES);
    }
}

// ---- The census
//
// The first workgroup to end sees how many have started: that many fill the GPU. The count is
// stored inverted, so that cleared memory stands for infinity.

fn census_start(local: u32) {
    if dispatch.census != 0u && local == 0u {
        atomicAdd(&tally.started, 1u);
    }
}

fn census_end(local: u32) {
    if dispatch.census != 0u && local == 0u {
        atomicMax(&tally.resident, ~atomicLoad(&tally.started));
    }
}
