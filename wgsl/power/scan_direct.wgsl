// power/comb reads its tables where they lie, if its threads cannot meet at a barrier.

//! expects table_cell

fn open_table(t: u32) {}

fn opened_cell(t: u32, c: u32) -> vec4<u32> {
    return table_cell(t, c);
}

fn close_tables() {}
