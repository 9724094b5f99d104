// The three numbers that a method works on. It supplies Montgomery arithmetic with some radix R:
//
//     enter()      acc, from limbs into the method's own form
//     prepare()    derives what the method needs from the modulus, and may overwrite acc
//     multiply()   acc = acc · factor / R
//     square()     acc = acc · acc / R
//     leave()      acc, back into exact limbs

//! import power/slots
//! constant LANES: threads that share a number
//! constant CELLS: of a number, in each lane

alias Number = array<vec4<u32>, CELLS>;

var<private> acc: Number;
var<private> factor: Number;
var<private> modulus: Number;

// factor = a slot in `vectors`.
fn fetch(slot: u32) {
    for (var c = 0u; c < CELLS; c++) { // unroll
        factor[c] = vectors[cell_address(slot * CELLS + c, LANES)];
    }
}

// A slot in `vectors` = acc.
fn store(slot: u32) {
    var change = 0u;
    for (var c = 0u; c < CELLS; c++) { // unroll
        change += set_cell(cell_address(slot * CELLS + c, LANES), acc[c]);
    }
    book(change);
}
