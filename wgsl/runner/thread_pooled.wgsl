// The entry point of kernels in which a thread takes every job.threads-th item, and stamps each.

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < job.threads {
        run(id.x);
    }
}
