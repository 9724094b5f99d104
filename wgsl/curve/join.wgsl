// The sum of the two points of a verification, whatever they are.

fn run() {
    let p = load_point(FIRST);
    let q = load_point(SECOND);
    var sum = point_add(p, q);
    sum = point_select(sum, point_double(p), fe_is_zero(sum.z) & fe_is_zero(sum.x)); // p = q
    sum = point_select(sum, q, fe_is_zero(p.z));
    sum = point_select(sum, p, fe_is_zero(q.z));
    store_point(FIRST, sum);
}
