// For a kernel of entry/lanes_subgroup whose threads keep nothing of their own in workgroup memory.

fn wipe_own_cells() {}
