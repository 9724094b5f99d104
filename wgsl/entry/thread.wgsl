// The entry point of kernels whose threads never talk to each other.

//! expects GROUP run

var<private> workgroup_index: u32;

fn group_index() -> u32 {
    return workgroup_index;
}

@compute @workgroup_size(GROUP)
fn main(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(workgroup_id) group: vec3<u32>,
) {
    let lanes = dispatch.threads / dispatch.count;
    item = id.x / lanes;
    lane = id.x % lanes;
    part = id.y;
    workgroup_index = group.x;
    census_start(local);
    if item < dispatch.count && dispatch_is_intact() {
        run();
        stamp();
    }
    census_end(local);
}
