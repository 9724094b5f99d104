// The entry point of kernels in which a thread takes every dispatch.threads-th item, and stamps each.

//! expects GROUP run

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < dispatch.threads && dispatch_is_intact() {
        run(id.x);
    }
}
