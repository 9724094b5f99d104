// The entry point of kernels in which LANES threads, a power of two, share an item through
// subgroup shuffles.

//! expects GROUP LANES run

var<private> first_lane: u32; // the index, within the subgroup, of this item's lane 0

// The value that lane `source` passed. All lanes of an item call it together.
fn from_lane(value: u32, source: u32) -> u32 {
    return subgroupShuffle(value, first_lane + source);
}

var<private> workgroup_index: u32;

fn group_index() -> u32 {
    return workgroup_index;
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(subgroup_invocation_id) position: u32,
    @builtin(subgroup_size) width: u32,
) {
    item = id.x / LANES;
    lane = id.x % LANES;
    part = id.y;
    workgroup_index = group.x;
    first_lane = position & ~(LANES - 1u);
    // Neither the subgroup's width nor its place in the workgroup is promised. A thread that
    // does not find its item's lanes beside it leaves no stamp, and the kernel is not used.
    let neighbour = from_lane(item, 0u);
    let placed = width >= LANES && position - first_lane == lane && neighbour == item;
    census_start(local);
    if !dispatch_is_intact() {
        return;
    }
    run(); // also on padding: shuffles are several times slower if threads may have diverged
    if placed && item < dispatch.count {
        stamp();
    }
    census_end(local);
}
