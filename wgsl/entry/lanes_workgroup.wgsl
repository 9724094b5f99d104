// The entry point of kernels in which LANES threads share an item through workgroup memory.
// Every thread must reach every barrier, so those past the last item work on padding.

//! expects GROUP LANES run wipe_workgroup

var<private> first_lane: u32; // the index, within the workgroup, of this item's lane 0

// WGSL allows no barrier in a loop whose length comes from a private variable.
fn group_index() -> u32 {
    return 0u;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    item = id.x / LANES;
    lane = id.x % LANES;
    part = id.y;
    first_lane = local - lane;
    census_start(local);
    if !dispatch_is_intact() {
        return;
    }
    run();
    workgroupBarrier();
    wipe_workgroup(local);
    if item < dispatch.count {
        stamp();
    }
    census_end(local);
}
