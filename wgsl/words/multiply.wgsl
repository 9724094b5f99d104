// z = x·y, cut to the words of z, by columns. A round is a word of z. Between dispatches the
// carry waits in a number of two words.

//! import entry/thread
//! import words/words
//! import $product
//! operand z
//! operand x
//! operand y
//! operand carry: starts at 0

fn run() {
    let z = operand_z();
    let x = operand_x();
    let y = operand_y();
    let carry = operand_carry();
    check_out(carry);
    var change = 0u;
    var sum = vec3(word(carry, 0u), word(carry, 1u), 0u);
    for (var k = dispatch.first; k < dispatch.last; k++) {
        for (var i = max(k + 1u, y.words) - y.words; i < min(k + 1u, x.words); i++) {
            let product = mul_add(word(x, i), word(y, k - i), sum.x, 0u);
            let middle = add_carry(sum.y, high(product), 0u);
            sum = vec3(low(product), middle.x, sum.z + middle.y);
        }
        change += set_new_word(z, k, sum.x);
        sum = vec3(sum.yz, 0u);
    }
    book(change);
    set_word(carry, 0u, sum.x);
    set_word(carry, 1u, sum.y);
    check_in(carry);
}
