// The entry point of kernels whose threads never talk to each other.

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    let lanes = job.threads / job.count;
    item = id.x / lanes;
    lane = id.x % lanes;
    part = id.y;
    census_start(local);
    if item < job.count {
        run();
        stamp();
    }
    census_end(local);
}
