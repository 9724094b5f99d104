// z = x·y, cut to the words of z, by columns. A unit is a word of z. Between dispatches the
// carry waits in a number of two words.

fn run() {
    let z = operand(0u);
    let x = operand(1u);
    let y = operand(2u);
    let carry = operand(3u);
    var sum = vec3(word(carry, 0u), word(carry, 1u), 0u);
    for (var k = job.first; k < job.last; k++) {
        for (var i = max(k + 1u, y.words) - y.words; i < min(k + 1u, x.words); i++) {
            let product = mul_add(word(x, i), word(y, k - i), sum.x, 0u);
            let middle = add_carry(sum.y, high(product), 0u);
            sum = vec3(low(product), middle.x, sum.z + middle.y);
        }
        set_word(z, k, sum.x);
        sum = vec3(sum.yz, 0u);
    }
    set_word(carry, 0u, sum.x);
    set_word(carry, 1u, sum.y);
}
