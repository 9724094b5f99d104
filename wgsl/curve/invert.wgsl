// Montgomery's trick: one inversion, by Fermat's theorem, serves all the items of a thread.
// The kernel supplies denominator() and finish(), and operand 0 is the prime less 2.
//
// A zero would spoil the thread's other items, so it is replaced by one, and fails its own
// item with the flag in the first argument.

const PREFIX = SPARE;           // the product of the denominators before this item's
const DENOMINATOR = SPARE + 1u;

fn run(first: u32) {
    var product = FE_ONE;
    for (item = first; item < job.count; item += job.threads) {
        let given = denominator();
        let is_zero = fe_is_zero(given);
        fail_if(is_zero != 0u, job.args[0].x);
        let d = fe_select(given, FE_ONE, is_zero);
        store(PREFIX, product);
        store(DENOMINATOR, d);
        product = fe_mul(product, d);
    }
    var inverse = fe_power_var_time(product, operand(0u));
    while item > first {
        item -= job.threads;
        finish(fe_mul(inverse, load(PREFIX)));
        inverse = fe_mul(inverse, load(DENOMINATOR));
        stamp();
    }
}
