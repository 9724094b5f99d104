// z = x·y, cut to the words of z, which start at 0. A unit is a word of y.

fn run() {
    for (var i = job.first; i < job.last; i++) {
        accumulate(operand(0u), operand(1u), word(operand(2u), i), i);
    }
}
