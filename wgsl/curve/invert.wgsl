// Montgomery's trick: one inversion serves all the items of a thread.
// The kernel supplies denominator(), and finish(), which gets its inverse.
//
// A zero would spoil the thread's other items, so it is replaced by one, and fails its own item.

//! import entry/pooled
//! import curve/reciprocal
//! expects denominator finish
//! slot pending: what an item keeps between the two passes
//! argument zero: the failure

struct Pending {
    prefix: Fe, // the product of the denominators before this item's
    denominator: Fe,
}

fn run(first: u32) {
    var product = FE_ONE;
    for (item = first; item < dispatch.count; item += dispatch.threads) {
        let given = denominator();
        let is_zero = fe_is_zero(given);
        fail_if(is_zero != 0u, argument_zero());
        let d = fe_select(given, FE_ONE, is_zero);
        store(slot_pending(), 0u, product);
        store(slot_pending(), 1u, d);
        check_in_slot(slot_pending());
        product = fe_mul(product, d);
    }
    // Going back, `inverse` is that of the denominators up to and including this item's.
    var inverse = fe_reciprocal(product);
    while item > first {
        item -= dispatch.threads;
        let pending = Pending(load(slot_pending(), 0u), load(slot_pending(), 1u));
        let own = fe_mul(inverse, pending.prefix);
        inverse = fe_mul(inverse, pending.denominator);
        finish(own);
        stamp();
    }
}
