package field_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func ExampleExp() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	var out device.Batch
	bases := device.Wrap([]byte{2, 3, 4}, 1)
	check(field.Exp(ctx, dev, &out, bases, device.Repeat([]byte{5}, 3), device.Repeat([]byte{101}, 3)))
	fmt.Printf("%d\n", out.Bytes())
	// Output: [32 41 14]
}

// Paillier's cryptosystem: votes are encrypted in one batch, and added up without being seen.
// The key is small, to keep the example quick.
func ExampleExp_paillier() {
	ctx := context.Background()
	dev, err := device.Open(ctx, nil)
	check(err)
	defer dev.Close()

	p, _ := rand.Prime(rand.Reader, 256)
	q, _ := rand.Prime(rand.Reader, 256)
	n := new(big.Int).Mul(p, q)
	nn := new(big.Int).Mul(n, n)
	each := func(x *big.Int, count int) *device.Batch { return device.Repeat(x.Bytes(), count) }

	// A vote v becomes (1 + n)^v · r^n mod n².
	votes := device.Wrap([]byte{1, 0, 1, 1, 0, 1, 1, 0}, 1)
	randomness := make([]byte, 8*80)
	_, _ = rand.Read(randomness)
	var ballots, masks device.Batch
	check(field.Exp(ctx, dev, &ballots, each(new(big.Int).Add(n, big.NewInt(1)), 8), votes, each(nn, 8)))
	check(field.ExpVarTime(ctx, dev, &masks, device.Wrap(randomness, 80), each(n, 8), each(nn, 8)))
	check(field.Mul(ctx, dev, &ballots, &ballots, &masks, each(nn, 8)))

	// The product of two ballots encrypts the sum of their votes.
	for ballots.Len() > 1 {
		all, width := ballots.Bytes(), len(ballots.At(0))
		check(field.Mul(ctx, dev, &ballots, device.Wrap(all[:len(all)/2], width), device.Wrap(all[len(all)/2:], width), each(nn, ballots.Len()/2)))
	}

	// c^φ = 1 + total·φ·n mod n².
	phi := new(big.Int).Mul(p.Sub(p, big.NewInt(1)), q.Sub(q, big.NewInt(1)))
	check(field.Exp(ctx, dev, &ballots, &ballots, each(phi, 1), each(nn, 1)))
	total := new(big.Int).SetBytes(ballots.At(0))
	fmt.Println(total.Div(total, n).Mul(total, phi.ModInverse(phi, n)).Mod(total, n), "votes for")
	// Output: 5 votes for
}
