// The entry point of lanes_workgroup, with a way to pass a word between the lanes of an item.

//! import entry/lanes_workgroup
//! expects GROUP

// Two boards used in turn need one barrier an exchange: a lane can be writing the next board
// while another still reads this one, but cannot come round to this one again.
var<workgroup> boards: array<u32, 2u * GROUP>;
var<private> board: u32;

// The value that lane `source` passed. All lanes call it together.
fn from_lane(value: u32, source: u32) -> u32 {
    board = GROUP - board;
    boards[board + first_lane + lane] = value;
    workgroupBarrier();
    return boards[board + first_lane + source];
}

// The same for four values.
var<workgroup> wide_boards: array<vec4<u32>, 2u * GROUP>;

fn four_from_lane(values: vec4<u32>, source: u32) -> vec4<u32> {
    board = GROUP - board;
    wide_boards[board + first_lane + lane] = values;
    workgroupBarrier();
    return wide_boards[board + first_lane + source];
}

fn wipe_workgroup(local: u32) {
    wide_boards[local] = vec4(0u);
    wide_boards[GROUP + local] = vec4(0u);
    boards[local] = 0u;
    boards[GROUP + local] = 0u;
}
