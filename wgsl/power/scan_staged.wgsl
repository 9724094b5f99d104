// power/comb reads its tables through workgroup memory. All items of a workgroup scan the same table,
// so each thread fetches only its share, and then reads four words at a time.

//! expects GROUP LANES TABLE_CELLS table_cell

var<workgroup> staged: array<vec4<u32>, TABLE_CELLS>;

// The first cell of this thread's share.
fn first_cell() -> u32 {
    return (item * LANES + lane) % GROUP;
}

fn open_table(t: u32) {
    workgroupBarrier(); // all have read the table before
    for (var c = first_cell(); c < TABLE_CELLS; c += GROUP) {
        staged[c] = table_cell(t, c);
    }
    workgroupBarrier();
}

fn opened_cell(t: u32, c: u32) -> vec4<u32> {
    return staged[c];
}

// The base may be secret.
fn close_tables() {
    workgroupBarrier();
    for (var c = first_cell(); c < TABLE_CELLS; c += GROUP) {
        staged[c] = vec4(0u);
    }
}
