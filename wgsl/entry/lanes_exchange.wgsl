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

fn wipe_workgroup(local: u32) {
    boards[local] = 0u;
    boards[GROUP + local] = 0u;
}
