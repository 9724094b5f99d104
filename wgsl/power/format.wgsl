// How a method holds numbers, for the kernels that serve all methods.

//! import power/slots
//! mode width: bits in a limb
//! mode cell_bits: bits that a limb takes of a cell
//! argument limbs: in each lane
//! argument cells: in each lane
//! argument lanes

struct Format {
    width: u32,
    cell_bits: u32,
    limbs: u32,
    cells: u32,
    lanes: u32,
}

fn format() -> Format {
    return Format(mode_width(), mode_cell_bits(), argument_limbs(), argument_cells(), argument_lanes());
}
