// The entry point of kernels in which LANES threads share an item through subgroup shuffles.

//! import $own_cells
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
) {
    item = id.x / LANES;
    lane = id.x % LANES;
    part = id.y;
    workgroup_index = group.x;
    first_lane = position / LANES * LANES;
    // Nothing is promised of a subgroup's width, of how full it is, or of which threads it holds,
    // and any of it may change between dispatches. So each lane checks that it is at its own place,
    // and that its item's lane 0 is at the first. If all do, they are side by side in one subgroup.
    // One that does not leaves no stamp, which fails the item.
    //
    // A shuffle from a place that is empty or beyond the width may give anything: zero, a stale
    // value, or that of the caller or of another lane. None of those is lane 0's badge.
    let badge = dispatch.stamp + id.x;
    let first_badge = from_lane(badge, 0u);
    let placed = position - first_lane == lane && first_badge + lane == badge;
    census_start(local);
    if !dispatch_is_intact() {
        return;
    }
    run(); // also on padding: shuffles are several times slower if threads may have diverged
    wipe_own_cells();
    if placed && item < dispatch.count {
        stamp();
    }
    census_end(local);
}
