// The ladder of curve/ladder, with Bos's seven threads an item. An eighth pads them to a power
// of two. A round is a bit.
//
// A round, (P, Q) = (P + Q, 2Q), is a few stages. In each, all threads do the same operation on
// different registers in workgroup memory. The registers that they touch never depend on the
// scalar: its bit only decides a masked exchange of P and Q.

//! import entry/lanes_workgroup
//! import curve/rungs
//! expects GROUP CELLS
//! operand k
//! slot point: affine
//! slot rungs: the result

const LANES = 8u;

// The registers. The first four are the members of Rungs.
const PX = 0u;  const PZ = 1u;  const QX = 2u;  const QZ = 3u;
const T0 = 4u;  const T1 = 5u;  const T2 = 6u;  const T3 = 7u;   const T4 = 8u;   const T5 = 9u;
const T6 = 10u; const T7 = 11u; const T8 = 12u; const T9 = 13u;  const T10 = 14u; const T11 = 15u;
const GX = 16u; const TWO = 17u; const C4 = 18u; const B4 = 19u; const B8 = 20u; // constants
const NIL = 21u; // the result of an idle thread, which is not stored
const REGISTERS = 21u;

const EXCHANGE = 0u; const MUL = 1u; const TRIPLE = 2u; const ADD = 3u; const SUB = 4u;
const ADD_OR_SUB = 5u; // the first two threads add, and the others subtract
const IDLE = vec3(NIL, GX, GX);

// Table 2 of the paper: each thread's (result, left, right) in each stage. Its stages 3 and 4
// are independent, and are one here.
var<private> stages = array<array<vec3<u32>, 7>, 8>(
    array(vec3(PX, PX, QX), vec3(PZ, PZ, QZ), vec3(QX, QX, PX), vec3(QZ, QZ, PZ), IDLE, IDLE, IDLE),
    array(vec3(T0, PX, QZ), vec3(T1, QX, PZ), vec3(T2, PX, QX), vec3(T3, PZ, QZ), vec3(T4, QX, QX), vec3(T5, QZ, QZ), vec3(T6, QX, QZ)),
    array(vec3(T7, T3, T3), vec3(T8, T5, T5), IDLE, IDLE, IDLE, IDLE, IDLE),
    array(vec3(T9, T0, T1), vec3(T10, T4, T8), vec3(T2, T2, T7), vec3(T0, T0, T1), vec3(T4, T4, T8), IDLE, IDLE),
    array(vec3(T9, T9, T2), vec3(T3, T3, T3), vec3(PZ, T0, T0), vec3(T10, T10, T10), vec3(T11, T6, T5), vec3(T6, T6, T4), vec3(T5, T5, T5)),
    array(vec3(T9, TWO, T9), vec3(T3, B4, T3), vec3(T0, GX, PZ), vec3(T11, B8, T11), vec3(T5, B4, T5), vec3(T6, C4, T6), IDLE),
    array(vec3(T9, T9, T3), vec3(QZ, T5, T6), IDLE, IDLE, IDLE, IDLE, IDLE),
    array(vec3(PX, T9, T0), vec3(QX, T10, T11), IDLE, IDLE, IDLE, IDLE, IDLE),
);

const OPERATIONS = array(EXCHANGE, MUL, TRIPLE, ADD_OR_SUB, MUL, MUL, ADD, SUB);

var<workgroup> registers: array<Fe, GROUP / LANES * REGISTERS>;

fn fetch(index: u32) -> Fe {
    return registers[first_lane / LANES * REGISTERS + index];
}

fn put(index: u32, a: Fe) {
    registers[first_lane / LANES * REGISTERS + index] = a;
}

fn wipe_workgroup(local: u32) {
    for (var i = local; i < GROUP / LANES * REGISTERS; i += GROUP) {
        registers[i] = FE_ZERO;
    }
}

// All ones if bit number `round`, from the top, is clear: then j·P is the point to double.
// Before the first bit, P is j·P and Q is (j+1)·P.
fn exchanged(k: Num, round: u32) -> u32 {
    return (bits_at(k, i32(BITS - 1u - round)) & 1u) - 1u;
}

fn run() {
    let k = operand_k();
    // Each of the first four lanes keeps one member of Rungs.
    let own = Slot(slot_rungs().at + lane * CELLS * dispatch.stride, CELLS);
    if lane < 4u {
        check_out_slot(own);
        var start = load(own, 0u);
        if dispatch.first == 0u {
            start = fe_select(fe_select(FE_ONE, FE_ZERO, mask(lane == PZ)), load_affine(slot_point()).x, mask(lane == QX));
        }
        put(lane, start);
    } else if lane == 4u {
        put(GX, load_affine(slot_point()).x);
        put(TWO, fe_double(FE_ONE));
        put(C4, fe_double(fe_double(FE_ONE)));
        put(B4, CURVE_4B);
        put(B8, fe_double(CURVE_4B));
    }
    workgroupBarrier();

    var duties = array<vec3<u32>, 8>();
    for (var stage = 0u; stage < 8u; stage++) { // unroll
        duties[stage] = select(stages[stage][min(lane, 6u)], IDLE, lane == 7u);
    }
    var was_exchanged = 0u;
    for (var round = dispatch.first; round < dispatch.last; round++) {
        let is_exchanged = exchanged(k, round);
        for (var stage = 0u; stage < 8u; stage++) { // unroll
            let duty = duties[stage];
            let left = fetch(duty.y);
            let right = fetch(duty.z);
            var result = FE_ZERO;
            switch OPERATIONS[stage] {
                case EXCHANGE: { result = fe_select(left, right, is_exchanged ^ was_exchanged); }
                case TRIPLE: { result = times_minus_a(left); }
                case ADD: { result = fe_add(left, right); }
                case SUB: { result = fe_sub(left, right); }
                case ADD_OR_SUB: { result = fe_select(fe_add(left, right), fe_sub(left, right), mask(lane >= 2u)); }
                default: { result = fe_mul(left, right); }
            }
            workgroupBarrier();
            if duty.x != NIL {
                put(duty.x, result);
            }
            workgroupBarrier();
        }
        was_exchanged = is_exchanged;
    }
    if lane < 4u {
        store(own, 0u, fe_select(fetch(lane), fetch(lane ^ 2u), was_exchanged));
        check_in_slot(own);
    }
}
