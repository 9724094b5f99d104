// Copies a number into another.

fn run() {
    assign(operand(0u), operand(1u));
}
