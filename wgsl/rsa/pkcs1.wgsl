// Fails the item unless a number is the one EMSA-PKCS1-v1_5 encoding of its digest, for a modulus
// of k bytes: RFC 8017, section 8.2.2, steps 3 and 4. It compares every word, and parses nothing.
//
//     EM = 00 01 ‖ ff…ff ‖ 00 ‖ T,    T = prefix ‖ digest

//! import entry/thread
//! import words/length
//! operand em: below the modulus, and in as many words
//! operand modulus: with room for T and eleven bytes
//! operand prefix: T with zeros for the digest
//! operand digest
//! argument t_bytes: the length of T
//! argument mismatch: the failure

fn run() {
    let em = operand_em();
    let k = (bit_length(operand_modulus()) + 7i) >> 3u;
    // 01 ‖ ff…ff is one run of ones.
    let lowest_one = 8i * (i32(argument_t_bytes()) + 1i);
    let highest_one = 8i * (k - 2i);

    var difference = 0u;
    for (var i = 0u; i < em.words; i += 4u) {
        let found = four_words(em, i);
        let t = four_words(operand_prefix(), i) | four_words(operand_digest(), i);
        for (var j = 0u; j < 4u; j++) { // unroll
            let padding = ones_below(highest_one + 1i, i + j) & ~ones_below(lowest_one, i + j);
            difference |= found[j] ^ (padding | t[j]);
        }
    }
    fail_if(difference != 0u, argument_mismatch());
}
