// Fails the item unless two numbers are equal.

fn run() {
    fail_if(!equal(operand(0u), operand(1u)), job.args[0].x);
}
