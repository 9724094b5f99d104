package main

import (
	"math/big"
	"math/rand/v2"
	"os/exec"
	"strings"
)

// writePrimes writes numbers that primality tests get wrong, with OpenSSL's verdicts.
func writePrimes() {
	var numbers []*big.Int
	for text := range strings.FieldsSeq(`
		0 1 2 3 4 9 53 65537 262139 16777213 16777259
		561 2047 1194649 12327121 3215031751 4294967297
		3825123056546413051 18446744069414584321 18446744073709551617
		318665857834031151167461 3317044064679887385961981`) {
		n, _ := new(big.Int).SetString(text, 10)
		numbers = append(numbers, n)
	}

	own, one := rand.NewChaCha8([32]byte{'p'}), big.NewInt(1)
	// search returns a random number 1 + odd·2^twos of some bits that has a property.
	search := func(bits, twos int, holds func(n *big.Int) bool) *big.Int {
		for data := make([]byte, bits/8); ; {
			must(own.Read(data))
			data[0] |= 0xc0
			n := new(big.Int).SetBytes(data)
			if n.Rsh(n, uint(twos)).SetBit(n, 0, 1).Lsh(n, uint(twos)).Add(n, one); holds(n) {
				return n
			}
		}
	}
	isPrime := func(n *big.Int) bool { return n.ProbablyPrime(0) }
	twice := func(p *big.Int) *big.Int { return new(big.Int).Sub(new(big.Int).Lsh(p, 1), one) }
	for _, bits := range []int{256, 512, 1024} {
		p, q := search(bits/2, 1, isPrime), search(bits/2, 2, isPrime)
		// For a prime r = 3 mod 4 whose 2r - 1 is prime too, a quarter of all bases pass r·(2r - 1).
		r := search(bits/4, 1, func(r *big.Int) bool { return isPrime(r) && isPrime(twice(r)) })
		// This one is chosen to pass the base 2.
		s := search(bits/4, 3, func(s *big.Int) bool {
			n := new(big.Int).Mul(s, twice(s))
			return isPrime(s) && isPrime(twice(s)) && new(big.Int).Exp(big.NewInt(2), new(big.Int).Rsh(n, 1), n).Cmp(one) == 0
		})
		numbers = append(numbers, search(bits, bits-24, isPrime), new(big.Int).Mul(p, q), new(big.Int).Mul(p, p),
			new(big.Int).Mul(r, twice(r)), new(big.Int).Mul(s, twice(s)))
	}

	var rows []row
	for _, n := range numbers {
		verdict := string(must(exec.Command("openssl", "prime", n.String()).Output()))
		rows = append(rows, row{"n": n.Text(16), "id": strings.HasSuffix(strings.TrimSpace(verdict), "is prime")})
	}
	write("prime", rows)
}
