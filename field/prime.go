package field

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/prime"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/progress"
)

// IsPrime reports, for each number, whether it is prime. The numbers may come from an adversary: a
// prime always passes, and any other number with a chance below 2^-128. They have up to 8192 bits, and
// sizes may be mixed.
//
// A number that is not prime is an answer, and no failure. If some items do fail, the error is a
// [*device.BatchError] and their answers are false. After any other error there are no answers.
//
// Trial division and one exponentiation dispose of most composites. The rest get 65 rounds of
// Miller-Rabin with fresh random bases, at the cost of about 120 exponentiations. Of a prime, the time
// and the addresses show only its length in bits. Of a composite they may show a factor.
func IsPrime(ctx context.Context, dev *device.Device, numbers *device.Batch) ([]bool, error) {
	var failures []error
	c := call.Call{Inputs: []call.Input{{Name: "numbers", Batch: numbers}}, Refusal: cmp.Or(call.Handle(dev).Check(), context.Cause(ctx))}
	if c.Refusal == nil && numbers.Len() > 0 {
		c.Refusal = progress.Track(ctx, numbers.Len(), 1+prime.RoundsForAny, func(ctx context.Context) (err error) {
			failures, err = primalityFailures(ctx, dev, numbers)
			return err
		})
	}

	// The driver refuses a bad batch, and lists the items that failed.
	answers := make([]bool, len(failures))
	err := call.OnHost(ctx, c, new(device.Batch), 0, func(i int, _ []byte) error {
		if errors.Is(failures[i], errComposite) {
			return nil
		}
		answers[i] = failures[i] == nil
		return failures[i]
	})
	if call.Fatal(err) != nil {
		return nil, err
	}
	return answers, err
}

// primalityFailures returns nil for each prime, and for each other number errComposite or its failure.
func primalityFailures(ctx context.Context, dev *device.Device, numbers *device.Batch) ([]error, error) {
	// mostSurvivors share a batch of rounds. That fills any GPU many times, and bounds the host's memory.
	const mostSurvivors = 1 << 14

	forGPU := dev.Info().Kind == device.Hardware
	failures, err := screeningRound(func(bits int) prime.Sieve { return prime.SieveFor(bits, forGPU) }).failures(ctx, dev, numbers)
	if err != nil {
		return nil, err
	}
	survivors := passedPrimeRounds(failures)
	progress.Of(ctx).Add(prime.RoundsForAny * (numbers.Len() - len(survivors)))

	for some := range slices.Chunk(survivors, mostSurvivors) {
		picked := pickCandidates(numbers, some)
		later, err := strongRounds(prime.RoundsForAny).failures(ctx, dev, picked)
		call.Contents(picked).Wipe()
		if err != nil {
			return nil, err
		}
		for k, i := range some {
			failures[i] = later[k]
		}
	}
	return failures, nil
}

// passedPrimeRounds returns the indices of the numbers that have no failure.
func passedPrimeRounds(failures []error) (indices []int) {
	for i, failure := range failures {
		if failure == nil {
			indices = append(indices, i)
		}
	}
	return indices
}

// pickCandidates returns a copy of some numbers, for the caller to wipe.
func pickCandidates(numbers *device.Batch, indices []int) *device.Batch {
	picked, size := new(device.Batch), 0
	for _, i := range indices {
		size += len(numbers.At(i))
	}
	picked.Grow(len(indices), size) // so that no copy is left behind
	for _, i := range indices {
		picked.Append(numbers.At(i))
	}
	return picked
}
