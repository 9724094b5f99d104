package mutation

import (
	"crypto/sha256"
	"math/big"
	"math/rand/v2"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// What the probes' inputs have in common. They are the same in every process.

// must serves the child process, which has no test to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type random struct{ testenv.Random }

func newRandom(seed string) random {
	return random{testenv.Random{ChaCha8: rand.NewChaCha8(sha256.Sum256([]byte(seed)))}}
}

func (r random) intN(n int) int { return int(r.Uint64() % uint64(n)) }

// below returns a uniform number in 1..n-1.
func (r random) below(n *big.Int) *big.Int {
	x := new(big.Int).SetBytes(r.Bytes(2 * len(n.Bytes())))
	return testenv.Int(x.Mod(x, testenv.Int(n, -1)), 1)
}

// awkward returns a number of up to the given bits: as often as not a uniform one, and otherwise
// one of long runs, or one that lies near 0, near a power of two, near m or near m/2.
func (r random) awkward(bits int, m *big.Int) *big.Int {
	near := int64(r.intN(3) - 1)
	choices := []*big.Int{r.Runs(bits), r.Runs(bits), big.NewInt(near + 1), testenv.Power(r.intN(bits), near),
		testenv.Power(bits, near-2), testenv.Int(m, near), testenv.Int(m, near-2), testenv.Int(new(big.Int).Rsh(m, 1), near)}
	x := r.below(testenv.Power(bits, 0))
	if i := r.intN(2 * len(choices)); i < len(choices) {
		x = choices[i]
	}
	return x.Mod(x, testenv.Power(bits, 0))
}

// column is one input of every item.
type column [][]byte

func (c *column) add(x *big.Int, bits int) { *c = append(*c, x.FillBytes(make([]byte, (bits+7)/8))) }

// first returns the first n items. A column of one is shared by all.
func (c column) first(n int) *device.Batch {
	if len(c) == 1 {
		return device.Repeat(c[0], n)
	}
	return testenv.Batch(c[:n]...)
}

func mulMod(x, y, m *big.Int) *big.Int {
	product := new(big.Int).Mul(x, y)
	return product.Mod(product, m)
}

// forged is a digest and a signature for DSA or ECDSA.
type forged struct{ digests, sigs column }

// add works back from a verification that computes v from u1 and u2, modulo the order q. One item
// in three gets an r that misses v by a single bit, in each word in turn.
func (f *forged) add(u1, u2, v, q *big.Int) {
	const wordBits = 32
	i, bits, r := len(f.sigs), q.BitLen(), new(big.Int).Set(v)
	if i%3 == 2 {
		bit := i / 3 * (wordBits + 1) % bits
		r.SetBit(r, bit, r.Bit(bit)^1)
	}
	s := mulMod(r, new(big.Int).ModInverse(u2, q), q)
	f.digests.add(mulMod(u1, s, q), bits)
	f.sigs.add(r.Lsh(r, uint(bits)).Or(r, s), 2*bits)
}
