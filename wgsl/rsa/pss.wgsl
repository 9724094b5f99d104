// Fails the item unless a number is an EMSA-PSS encoding of its digest, with SHA-256: the steps of
// RFC 8017, section 9.1.2. Its time and its addresses depend on the salt's length, which is public.
//
//     EM = (DB ⊕ MGF1(H)) ‖ H ‖ bc,    DB = 00…00 01 ‖ salt,    H = SHA-256(00×8 ‖ mHash ‖ salt)
//
// A string of bytes lies in a number from some bit downward. That bit, plus one, is its top.

//! import entry/thread
//! import words/length
//! import dss/sha256
//! operand em: below the modulus, and in as many words, which are a multiple of 8
//! operand modulus
//! operand digest: mHash
//! operand db: as many words again, which start at 0
//! argument salt_length: in bytes, or 0 for any
//! argument mismatch: the failure

const TRAILER = 0xbcu;
const H_TOP = 264i;           // in EM, where DB ends
const END_MARK = 0x80000000u; // the bit with which SHA-256's padding begins

// Big-endian word t of a string.
fn string_word(x: Num, top: i32, t: u32) -> u32 {
    return bits_at(x, top - i32(32u * (t + 1u)));
}

// Its words from t to t + 3.
fn string_cell(x: Num, top: i32, t: u32) -> vec4<u32> {
    return vec4(string_word(x, top, t), string_word(x, top, t + 1u), string_word(x, top, t + 2u), string_word(x, top, t + 3u));
}

// SHA-256(H ‖ counter), which is a block of MGF1 (appendix B.2.1).
fn mask_block(h: State, counter: u32) -> State {
    let a = h.first;
    let b = h.second;
    return compress(INITIAL, array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, counter, END_MARK, 0u, 0u, 0u, 0u, 0u, 9u * 32u));
}

// Steps 7 to 9. It writes DB with its top at db's own, and leaves zeros below. It returns the bit
// at which DB ends.
fn unmask(db: Num, em: Num, em_bits: i32, h: State) -> i32 {
    let em_top = (em_bits + 7i) & ~7i;
    let shift = i32(32u * db.words) - em_top; // from EM's bits to db's
    var change = 0u;
    for (var counter = 0u; counter + 1u < db.words / 8u; counter++) { // DB is over a block shorter than EM
        let block = mask_block(h, counter);
        for (var j = 0u; j < 8u; j++) {
            let t = 8u * counter + j;
            let i = db.words - 1u - t;
            let unmasked = string_word(em, em_top, t) ^ select(block.first, block.second, j >= 4u)[j % 4u];
            change += set_new_word(db, i, unmasked & ones_below(em_bits + shift, i) & ~ones_below(H_TOP + shift, i));
        }
    }
    book(change);
    return H_TOP + shift;
}

// Steps 12 and 13: SHA-256(00×8 ‖ mHash ‖ salt). Only zeros lie below the salt.
fn salted_hash(db: Num, salt_top: i32, salt_bytes: u32) -> State {
    const SALT_WORD = 10u; // where the salt begins
    let bytes = 4u * SALT_WORD + salt_bytes;
    let padded = (bytes + 9u + 63u) / 64u * 16u; // words, with the mark's byte and the length's eight
    var state = INITIAL;
    var block = array<u32, 16>();
    for (var t = 0u; t < padded; t++) {
        var next = word(operand_digest(), SALT_WORD - 1u - t); // which is 0 in the first two words
        if t >= SALT_WORD {
            next = string_word(db, salt_top, t - SALT_WORD);
        }
        next |= (END_MARK >> (8u * (bytes % 4u))) & mask(t == bytes / 4u);
        block[t % 16u] = next | ((8u * bytes) & mask(t == padded - 1u));
        if t % 16u == 15u {
            state = compress(state, block);
        }
    }
    return state;
}

fn run() {
    let em = operand_em();
    let db = operand_db();
    let em_bits = bit_length(operand_modulus()) - 1i;
    let ends_well = (word(em, 0u) & 0xffu) == TRAILER;                         // step 4
    let h = State(string_cell(em, H_TOP, 0u), string_cell(em, H_TOP, 4u));     // step 5
    let fits = bits_at(em, em_bits) == 0u;                                     // step 6, and 2.c of section 8.1.2
    let db_end = unmask(db, em, em_bits, h);

    // Steps 10 and 11: DB's highest one must be the lowest bit of a byte, and the salt follows it.
    let salt_top = bit_length(db) - 1i;
    let salt_bytes = u32(max(salt_top - db_end, 0i)) / 8u;
    let separated = salt_top == db_end + i32(8u * salt_bytes);
    let as_long = argument_salt_length() == 0u || argument_salt_length() == salt_bytes;

    let again = salted_hash(db, salt_top, salt_bytes);
    let same = all(again.first == h.first) && all(again.second == h.second);   // step 14
    fail_if(!(ends_well && fits && separated && as_long && same), argument_mismatch());
}
