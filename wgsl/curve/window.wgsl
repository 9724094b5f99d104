// k·P with signed windows of four bits. A unit is a table entry, or a window.
//
// Before a window's term d·P is added, acc is 16j·P, where 16j <= k + 8 < n - 8. With |d| <= 8,
// the two are equal or opposite only if j = 0, and then acc is infinity. The table's sums
// j·P + P have 2 <= j <= 7.

const WINDOW = 4u;
const ENTRIES = 8u; // P..8P
const WINDOWS = (BITS + WINDOW - 1u) / WINDOW;

// size·P, or blank for 0. It reads the slots of entries first..last whatever the size.
fn multiple(size: u32, first: u32, last: u32) -> Jacobian {
    var found = Jacobian();
    for (var entry = first; entry <= last; entry++) {
        found = point_select(found, load_point(MULTIPLES + 3u * (entry - 1u)), mask(entry == size));
    }
    return found;
}

fn run() {
    let k = operand(0u);
    let result = job.args[0].x;
    let var_time = job.args[0].y != 0u;
    var acc = load_point(result);
    if job.first == 0u {
        acc = Jacobian(load(INPUT), load(INPUT + 1u), FE_ONE);
    }
    // The table and the windows share one loop, so that each formula is compiled once.
    for (var unit = job.first; unit < job.last; unit++) {
        var doublings = WINDOW;
        var d = Digit(1u, 0u);
        var first = 1u;
        var last = 1u;
        if unit < ENTRIES {
            doublings = u32(unit == 1u);
        } else {
            d = digit(k, WINDOWS - 1u - (unit - ENTRIES), WINDOW);
            last = ENTRIES;
            if var_time {
                first = max(d.size, 1u);
                last = first;
            }
        }
        if unit == ENTRIES {
            acc = Jacobian();
            doublings = 0u;
        }

        for (var i = 0u; i < doublings; i++) {
            acc = point_double(acc);
        }
        if unit >= 2u {
            var term = multiple(d.size, first, last);
            term.y = negate_if(term.y, d.negative);
            acc = add_term(acc, term, point_add(acc, term), mask(d.size == 0u));
        }
        if unit < ENTRIES {
            store_point(MULTIPLES + 3u * unit, acc);
        }
    }
    store_point(result, acc);
}
