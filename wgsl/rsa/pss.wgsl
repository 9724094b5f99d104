// Fails the item unless a number is an EMSA-PSS encoding of its digest, with a hash of SHA-2: the steps of
// RFC 8017, section 9.1.2. Its time and its addresses depend on the salt's length, which is public.
//
//     EM = (DB ⊕ MGF1(H)) ‖ H ‖ bc,    DB = 00…00 01 ‖ salt,    H = Hash(00×8 ‖ mHash ‖ salt)
//
// A string of bytes lies in a number from some bit downward. That bit, plus one, is its top.

//! import entry/thread
//! import words/length
//! import sha2/hash
//! operand em: below the modulus, and in as many words
//! operand modulus
//! operand digest: mHash
//! operand db: as many words again, which start at 0
//! argument salt_length: in bytes, or ANY_LENGTH
//! argument mismatch: the failure

const TRAILER = 0xbcu;
const ANY_LENGTH = 0xffffu;                 // more bytes than a modulus has
const H_TOP = i32(8u + 32u * DIGEST_WORDS); // in EM, where DB ends

// Big-endian word t of a string.
fn string_word(x: Num, top: i32, t: u32) -> u32 {
    return bits_at(x, top - i32(32u * (t + 1u)));
}

// Hash(H ‖ counter), which is a piece of MGF1 (appendix B.2.1). It takes one block.
fn mask_piece(h: Digest, counter: u32) -> Digest {
    var block = Block();
    for (var j = 0u; j < BLOCK_WORDS; j++) { // unroll
        block[j] = padding(4u * (DIGEST_WORDS + 1u), j);
    }
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        block[j] = h[j];
    }
    block[DIGEST_WORDS] = counter;
    return digest_of(absorb(initial_state(), block));
}

// Steps 7 to 9. It writes DB with its top at db's own, and leaves zeros below. It returns the bit
// at which DB ends.
fn unmask(db: Num, em: Num, em_bits: i32, h: Digest) -> i32 {
    let em_top = (em_bits + 7i) & ~7i;
    let shift = i32(32u * db.words) - em_top; // from EM's bits to db's
    let pieces = (db.words - 1u) / DIGEST_WORDS; // they fit in db, and cover DB, which is a digest shorter
    var change = 0u;
    for (var counter = 0u; counter < pieces; counter++) {
        let piece = mask_piece(h, counter);
        for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
            let t = DIGEST_WORDS * counter + j;
            let i = db.words - 1u - t;
            let unmasked = string_word(em, em_top, t) ^ piece[j];
            change += set_new_word(db, i, unmasked & ones_below(em_bits + shift, i) & ~ones_below(H_TOP + shift, i));
        }
    }
    book(change);
    return H_TOP + shift;
}

// Steps 12 and 13: Hash(00×8 ‖ mHash ‖ salt). Only zeros lie below the salt.
fn salted_hash(db: Num, salt_top: i32, salt_bytes: u32) -> Digest {
    const SALT_WORD = 2u + DIGEST_WORDS; // where the salt begins
    let bytes = 4u * SALT_WORD + salt_bytes;
    var state = initial_state();
    var block = Block();
    for (var t = 0u; t < BLOCK_WORDS * padded_blocks(bytes); t++) {
        var next = word(operand_digest(), SALT_WORD - 1u - t); // which is 0 in the first two words
        if t >= SALT_WORD {
            next = string_word(db, salt_top, t - SALT_WORD);
        }
        block[t % BLOCK_WORDS] = next | padding(bytes, t);
        if t % BLOCK_WORDS == BLOCK_WORDS - 1u {
            state = absorb(state, block);
        }
    }
    return digest_of(state);
}

fn run() {
    let em = operand_em();
    let db = operand_db();
    let em_bits = bit_length(operand_modulus()) - 1i;
    let ends_well = (word(em, 0u) & 0xffu) == TRAILER; // step 4
    var h = Digest();
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        h[j] = string_word(em, H_TOP, j); // step 5
    }
    let fits = bits_at(em, em_bits) == 0u; // step 6, and 2.c of section 8.1.2
    let db_end = unmask(db, em, em_bits, h);

    // Steps 10 and 11: DB's highest one must be the lowest bit of a byte, and the salt follows it.
    let salt_top = bit_length(db) - 1i;
    let salt_bytes = u32(max(salt_top - db_end, 0i)) / 8u;
    let separated = salt_top == db_end + i32(8u * salt_bytes);
    let as_long = argument_salt_length() == ANY_LENGTH || argument_salt_length() == salt_bytes;

    let again = salted_hash(db, salt_top, salt_bytes);
    var difference = 0u;
    for (var j = 0u; j < DIGEST_WORDS; j++) { // unroll
        difference |= again[j] ^ h[j]; // step 14
    }
    fail_if(!(ends_well && fits && separated && as_long && difference == 0u), argument_mismatch());
}
