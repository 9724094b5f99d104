// What every kernel shares: its bindings, its place in the batch, and its stamp.

// One dispatch of one step of a job. Nothing here is secret.
struct Step {
    count: u32,   // items in this chunk
    stride: u32,  // count, rounded up to whole workgroups
    first: u32,   // a long step is cut into units; this dispatch does first..last-1
    last: u32,
    stamp: u32,   // random, and new for every dispatch
    status: u32,  // where the items' failure flags start in memory
    threads: u32, // threads along x that have work
    census: u32,  // not 0 if the runner asks how many workgroups run at once
    args: array<vec4<u32>, 2>,
    // For each of two parts, up to 13 numbers: (address, item stride, word stride, words).
    numbers: array<vec4<u32>, 26>,
    two: u32,     // 2, which the compiler must not know
    parts: u32,
}

struct Tally {
    started: atomic<u32>,
    resident: atomic<u32>,
    stamps: array<atomic<u32>>,
}

@group(0) @binding(0) var<uniform> job: Step;
@group(0) @binding(1) var<uniform> uniforms: array<vec4<u32>, 1024>;
@group(0) @binding(2) var<storage, read_write> memory: array<u32>;
@group(0) @binding(3) var<storage, read_write> vectors: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> tally: Tally;
@group(0) @binding(5) var<storage, read> table: array<vec4<u32>>;

var<private> item: u32;
var<private> part: u32; // the half of an RSA operation; otherwise 0
var<private> lane: u32; // which of the threads that share a number this is

// A natural number in memory, as 32-bit words from the least significant up.
struct Num {
    at: u32,
    stride: u32,
    words: u32,
}

// The step's k-th operand, for this thread's item.
fn operand(k: u32) -> Num {
    let d = job.numbers[13u * part + k];
    return Num(d.x + item * d.y, d.z, d.w);
}

// Word i of x, which is 0 beyond either end: a negative i has wrapped to a large one. It has
// no branch, since SwiftShader's compile time explodes with many of them in a loop.
fn word(x: Num, i: u32) -> u32 {
    let inside = mask(i < x.words);
    return memory[x.at + (i & inside) * x.stride] & inside;
}

fn set_word(x: Num, i: u32, value: u32) {
    memory[x.at + i * x.stride] = value;
}

// The 32 bits of x from a public bit position up. The position may be negative.
fn bits_at(x: Num, position: i32) -> u32 {
    let i = u32(position >> 5u);
    let shift = u32(position) & 31u;
    return (word(x, i) >> shift) | ((word(x, i + 1u) << 1u) << (31u - shift));
}

// All ones if the condition holds, else 0. Choices on secrets are made with masks.
fn mask(condition: bool) -> u32 {
    return 0u - u32(condition);
}

// Fails this item if the condition holds, which is then public. The first failure stands.
fn fail_if(condition: bool, flag: u32) {
    if condition && memory[job.status + item] == 0u {
        memory[job.status + item] = flag;
    }
}

// The address of one of this thread's rows in `vectors`, where `lanes` threads share an item.
fn row(index: u32, lanes: u32) -> u32 {
    return ((index * job.parts + part) * job.stride + item) * lanes + lane;
}

// Adds this thread's stamp to its item's tally, which the last step checks. A driver that
// ends loops early (lavapipe does, in Mesa 22) also ends this one early, and spoils the tally.
fn stamp() {
    var total = 0u;
    for (var i = 0u; i < job.two; i++) {
        total += job.stamp >> i;
    }
    atomicAdd(&tally.stamps[item], total);
}

// The first workgroup to end sees how many have started: that many fill the GPU. The count is
// stored inverted, so that cleared memory stands for infinity.
fn census_start(local: u32) {
    if job.census != 0u && local == 0u {
        atomicAdd(&tally.started, 1u);
    }
}

fn census_end(local: u32) {
    if job.census != 0u && local == 0u {
        atomicMax(&tally.resident, ~atomicLoad(&tally.started));
    }
}
