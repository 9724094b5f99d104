package rsa

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rsa"
	"math/big"
	"slices"

	"github.com/pkgpu/pkgpu/internal/arith/sha2"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The known-answer tests of the matchers. They take encodings as they are, with no exponentiation,
// so each can be wrong in just one way. One kernel serves every size, so short numbers do.

// matcherBytes is the length of the numbers in these samples.
const matcherBytes = 160

// usualSalt is a length of salt that fits the shortest modulus with any hash.
const usualSalt = 32

// matcherBits are lengths of moduli: the longest, the shortest, and some that end at each place in a
// byte that makes a difference, and at each byte of a word.
var matcherBits = []int{8 * matcherBytes, minBits, 1025, 1026, 1033, 1047, 1049}

// encoded is a block, with the modulus's length in bits and the digest to match it with.
type encoded struct {
	block  []byte
	bits   int
	digest []byte
}

// flipped returns e with one bit of its block changed, counted from the lowest.
func (e encoded) flipped(bit int) encoded {
	e.block = bytes.Clone(e.block)
	e.block[len(e.block)-1-bit/8] ^= 1 << (bit % 8)
	return e
}

func blankEncoded(bits int, hash crypto.Hash) encoded {
	return encoded{block: make([]byte, (bits+7)/8), bits: bits, digest: program.SampleBytes(bits, hash.Size())}
}

// matcherSamples returns none if the host judges.
func (s publicShape) matcherSamples() []program.Sample {
	switch hash := s.matcher.pssHash; {
	case s.matcher.pkcs1:
		return []program.Sample{s.encodingSample(crypto.SHA256, nil), s.encodingSample(crypto.SHA512, nil)}
	case hash != 0:
		salted := saltedCases(hash)
		return []program.Sample{
			s.encodingSample(&rsa.PSSOptions{Hash: hash}, salted),
			s.encodingSample(&rsa.PSSOptions{Hash: hash, SaltLength: usualSalt}, salted),
		}
	}
	return nil
}

func sampleSalt(i int, dst []byte) { copy(dst, program.SampleBytes(i, len(dst))) }

// sampleEncoding returns the encoding of options that are right.
func sampleEncoding(opts crypto.SignerOpts) signatureEncoding {
	_, encoding, err := encodingOf(opts, sampleSalt)
	if err != nil {
		panic("rsa: the sample's options are wrong: " + err.Error())
	}
	return encoding
}

// sampleVerifier returns a verifier with the shape's matcher, for timings, or nil if it has none.
func (s publicShape) sampleVerifier() *verifier {
	var opts crypto.SignerOpts = crypto.SHA256
	switch {
	case s.matcher == noMatcher:
		return nil
	case s.matcher.pssHash != 0:
		opts = &rsa.PSSOptions{Hash: s.matcher.pssHash}
	}
	digest := make([]byte, opts.HashFunc().Size())
	return &verifier{encoding: sampleEncoding(opts), digest: func(int) []byte { return digest }}
}

// encodingSample has a right encoding for each length of modulus, and the same with one wrong bit:
// at either end, and for the longest modulus in every word. More cases may follow.
func (s publicShape) encodingSample(opts crypto.SignerOpts, more []encoded) program.Sample {
	const everyPlace = 31 // bits apart, so that each word has another place
	encoding := sampleEncoding(opts)
	var cases []encoded
	for i, bits := range matcherBits {
		right := blankEncoded(bits, opts.HashFunc())
		_ = encoding.encode(right.block, bits, i, right.digest) // even the shortest modulus has room
		cases = append(cases, right, right.flipped(i), right.flipped(bits-1), right.flipped(bits-2), right.flipped(8*len(right.block)-16))
	}
	for bit := 7; bit < matcherBits[0]; bit += everyPlace {
		cases = append(cases, cases[0].flipped(bit))
	}
	cases = slices.Concat(cases, more)

	v := &verifier{encoding: encoding, digest: func(i int) []byte { return cases[i].digest }}
	build := func(variant program.Variant) *program.Program {
		b := words.NewBuilder(variant.Target)
		em := b.Number(program.Values{Size: matcherBytes, At: func(i int) []byte { return cases[i].block }})
		modulus := b.Number(program.Values{Size: matcherBytes, At: func(i int) []byte {
			return new(big.Int).SetBit(big.NewInt(1), cases[i].bits-1, 1).Bytes() // only its length counts
		}})
		encoding.requireMatch(b, em, modulus, v.digest)
		return b.Program
	}
	onCPU := func(_ context.Context, i int, _ []byte) (int, error) {
		return 0, v.judge(i, cases[i].block, cases[i].bits)
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(len(cases)), Build: build, CPU: onCPU}}
}

// saltedCases returns PSS encodings whose salts end at each edge of a word and of the hash's padding,
// and then those that are wrong only under the mask.
func saltedCases(hash crypto.Hash) (cases []encoded) {
	hashBits := 8 * hash.Size()
	dbEnd := 8 + hashBits // H lies above the trailer, and DB above H
	p := sampleEncoding(&rsa.PSSOptions{Hash: hash}).(*pss)
	salted := func(length int) encoded {
		bits := matcherBits[length%len(matcherBits)]
		if length > minBits/8-hash.Size()-2 {
			bits = matcherBits[0]
		}
		e := blankEncoded(bits, hash)
		_ = p.encodeSalted(e.block, e.bits, length, e.digest, length)
		return e
	}
	block := sha2.BlockSize(hash)
	full := block - len(eightZeros) - hash.Size() // with this salt, M' fills a block
	spilt := full - block/8                       // and from this one on, its padding needs another
	for _, length := range []int{0, 1, 2, 3, spilt - 1, spilt, full - 1, full, usualSalt - 1, usualSalt, usualSalt + 1, block + spilt - 1, block + spilt} {
		if length <= matcherBytes-hash.Size()-2 {
			cases = append(cases, salted(length))
		}
	}

	// The 01 before the salt has another bit, or is missing, and then DB may be all zeros.
	for _, length := range []int{0, usualSalt} {
		for bit := range 8 {
			cases = append(cases, salted(length).flipped(dbEnd+8*length+bit))
		}
	}
	// H is wrong in one word, and DB is masked with that H.
	hasher := p.hashes.get()
	for word := range hashBits / 32 {
		bit, e := 33*word, salted(usualSalt)
		db, h, topMask := p.split(e.block, e.bits)
		hasher.mask(db, h)
		h[bit/8] ^= 1 << (bit % 8)
		hasher.mask(db, h)
		db[0] &= topMask
		cases = append(cases, e)
	}
	return cases
}
