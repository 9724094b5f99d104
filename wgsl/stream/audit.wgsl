// The last step of every program. It takes the imprint of all that the steps could have read off
// the ledger, which leaves a total that the host knows beforehand. See stream/prelude.

//! import entry/pooled
//! argument memory_words: how much to read of `memory`
//! argument vector_cells: of `vectors`
//! argument uniform_cells: of `uniforms`
//! argument table_cells: and of `table`

fn run(thread: u32) {
    var found = 0u;
    for (var at = thread; at < argument_memory_words(); at += dispatch.threads) {
        found += imprint(at, memory[at]);
    }
    for (var at = thread; at < argument_vector_cells(); at += dispatch.threads) {
        found += cell_imprint(at, vectors[at]);
    }
    for (var at = thread; at < argument_uniform_cells(); at += dispatch.threads) {
        found += cell_imprint(at, uniforms[at]);
    }
    for (var at = thread; at < argument_table_cells(); at += dispatch.threads) {
        found += cell_imprint(at, table[at]);
    }
    item = thread;
    book((dispatch.stamp & mask(thread == 0u)) - found); // with the stamp, no earlier total can pass for this one
}
