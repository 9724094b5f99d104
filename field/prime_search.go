package field

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/nat"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/arith/ring"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

var (
	errFalsePrime = fmt.Errorf("%w: the host could not confirm a prime", device.ErrFault)
	errNoPrimes   = fmt.Errorf("%w: far too many candidates have been called composite", device.ErrFault)
)

// primeSearch looks for random primes of one form. Its lists of numbers are of the form's size, end to end.
type primeSearch struct {
	dev  *device.Device
	form prime.Form
}

// fill searches until dst is full of primes.
func (s primeSearch) fill(ctx context.Context, dst []byte) error {
	// A search goes so many times its usual length without a prime with a chance of about e^-128.
	const patience = 128

	meter, size := progress.Of(ctx), s.form.Size()
	ctx = progress.Uncounted(ctx)
	for fruitless := 0.0; len(dst) > 0; {
		if fruitless > patience {
			return errNoPrimes
		}
		forGPU := s.dev.Info().Kind == device.Hardware // a lazy device may get one meanwhile
		sieve := prime.SieveFor(s.form.Bits, forGPU)
		forOne := sieve.CandidatesForOne(s.form)
		count := s.batchSize(len(dst)/size, forOne, forGPU)

		found, err := s.try(ctx, sieve, count, dst)
		if err != nil {
			return err
		}
		if fruitless += float64(count) / forOne; found > 0 {
			fruitless = 0
		}
		dst = dst[found*size:]
		meter.Add(found)
	}
	return nil
}

// batchSize returns how many candidates to try next, if some primes are wanted and each takes forOne.
func (s primeSearch) batchSize(wanted int, forOne float64, forGPU bool) int {
	primes := float64(wanted)
	if forGPU {
		// Another batch costs more than spare candidates do, so this asks for two standard deviations
		// over. For a safe prime it does not: the host takes longer to draw those than a GPU to test them.
		if !s.form.Safe {
			primes += 2 * math.Sqrt(primes)
		}
		// A smaller batch would take no less time. The largest fills a GPU many times, and bounds the
		// host's memory.
		const least, mostBytes, shortest = 64, 1 << 25, 64
		return int(min(max(primes*forOne, least), float64(mostBytes/max(s.form.Size(), shortest))))
	}
	// Here every candidate costs its time, so a batch expects a quarter of the primes and seldom too many.
	// The limits keep all cores at work, and the reports of progress coming.
	const leastForCore, mostForCore = 4, 1024
	cores := float64(runtime.GOMAXPROCS(0))
	return int(min(max(primes/4*forOne, leastForCore*cores), mostForCore*cores))
}

// try tests `count` fresh candidates. It writes the primes among them to dst, as many as fit, and
// returns their number.
func (s primeSearch) try(ctx context.Context, sieve prime.Sieve, count int, dst []byte) (int, error) {
	candidates := make([]byte, count*s.form.Size())
	defer clear(candidates)
	if err := s.draw(ctx, sieve, candidates); err != nil {
		return 0, err
	}
	primes, err := s.primesAmong(ctx, candidates, len(dst))
	if err != nil || len(primes) == 0 {
		return 0, err
	}
	if err := s.confirm(ctx, primes); err != nil {
		return 0, err
	}
	return copy(dst, primes) / s.form.Size(), nil
}

// draw fills dst with candidates, on all cores.
func (s primeSearch) draw(ctx context.Context, sieve prime.Sieve, dst []byte) error {
	const largestGrain = 256
	size := s.form.Size()
	count := len(dst) / size
	parallel.Blocks(count, max(1, min(largestGrain, count/runtime.GOMAXPROCS(0))), func(lo, hi int) {
		sieve.Draw(ctx, s.form, dst[lo*size:hi*size], primeRandomness)
	})
	return context.Cause(ctx)
}

// primesAmong returns the first primes among some candidates, in their memory and in at most `limit` bytes.
func (s primeSearch) primesAmong(ctx context.Context, candidates []byte, limit int) ([]byte, error) {
	left, err := s.keep(ctx, candidates, candidates, screeningRound(nil))
	if err != nil {
		return nil, err
	}
	if !s.form.Safe {
		left = left[:min(len(left), limit)]
		return s.keep(ctx, left, left, strongRounds(prime.RoundsForRandom(s.form.Bits)))
	}

	// Only q = (p - 1)/2 needs strong rounds. If it is prime, then 2^(2q) = 1 mod p and 3 ∤ p prove that
	// p is (Pocklington). The bound for random numbers does not cover such a q.
	if left, err = s.keepByHalves(ctx, left, screeningRound(nil)); err != nil {
		return nil, err
	}
	return s.keepByHalves(ctx, left[:min(len(left), limit)], strongRounds(prime.RoundsForAny))
}

// keep gives some rounds to each of `tested`. It returns the candidates in the same places as those
// that pass, closed up in their memory.
func (s primeSearch) keep(ctx context.Context, candidates, tested []byte, rounds primeRounds) ([]byte, error) {
	size := s.form.Size()
	failures, err := rounds.failures(ctx, s.dev, device.Wrap(tested, size))
	if err != nil {
		return nil, err
	}
	kept := candidates[:0]
	for i, failure := range failures {
		switch {
		case failure == nil:
			kept = append(kept, candidates[i*size:][:size]...)
		case !errors.Is(failure, errComposite):
			return nil, failure
		}
	}
	return kept, nil
}

// keepByHalves keeps the candidates p for which (p - 1)/2 passes some rounds.
func (s primeSearch) keepByHalves(ctx context.Context, candidates []byte, rounds primeRounds) ([]byte, error) {
	halves := s.halves(candidates)
	defer clear(halves)
	return s.keep(ctx, candidates, halves, rounds)
}

// halves returns (p - 1)/2 for each p, for the caller to wipe.
func (s primeSearch) halves(candidates []byte) []byte {
	halves := bytes.Clone(candidates)
	for half := range slices.Chunk(halves, s.form.Size()) {
		prime.Halve(half)
	}
	return halves
}

// confirm makes sure that the device has not passed a composite, as one that gives 1 for every power would.
func (s primeSearch) confirm(ctx context.Context, primes []byte) error {
	if !s.form.Safe {
		return s.requireInverses(ctx, primes)
	}
	halves := s.halves(primes)
	both := slices.Concat(primes, halves)
	defer func() { clear(halves); clear(both) }()
	return s.requireInverses(ctx, both)
}

// requireInverses has the device find y = x^(n-2) mod n for each number n and a random x, and checks that
// x·y = 1 mod n. That is Fermat's test, for one product on the host. No fault hits on 1/x by accident,
// so whatever the device does, only a number with x^(n-1) = 1 passes.
func (s primeSearch) requireInverses(ctx context.Context, numbers []byte) error {
	const grain = 16
	size, baseSize := s.form.Size(), (s.form.Bits-2)/8 // x is below even a half
	count := len(numbers) / size
	xs, exponents, inverses := make([]byte, count*baseSize), make([]byte, len(numbers)), new(device.Batch)
	defer func() { clear(xs); clear(exponents); clear(inverses.Bytes()) }()
	n, x, exponent := device.Wrap(numbers, size), device.Wrap(xs, baseSize), device.Wrap(exponents, size)

	primeRandomness(xs)
	parallel.Each(count, grain, func(i int) {
		x.At(i)[baseSize-1] |= 2 // neither 0 nor 1
		lessTwo := ring.New(n.At(i)).Sub(nil, []byte{2})
		defer clear(lessTwo)
		program.Align(exponent.At(i), lessTwo)
	})
	if err := Exp(ctx, s.dev, inverses, x, exponent, n); err != nil {
		return cmp.Or(call.Fatal(err), errFalsePrime) // its items are not the caller's
	}
	isInverse := func(i int) bool {
		modN := ring.New(n.At(i))
		return nat.IsZero(modN.Sub(modN.Mul(x.At(i), inverses.At(i)), []byte{1}))
	}
	if !parallel.All(count, grain, isInverse) {
		return errFalsePrime
	}
	return nil
}
