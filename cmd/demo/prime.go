package main

import (
	"errors"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/cli/command"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

type primeCmd struct {
	input
	Generate *int `placeholder:"BITS" help:"Read no rows, and print random primes of 16 to 8192 bits."`
	Safe     bool `help:"With --generate, primes n for which (n - 1)/2 is prime too."`
	Count    *int `short:"n" help:"With --generate, how many (default 1)."`
}

func (c *primeCmd) Run(s *session) error {
	switch {
	case c.Generate == nil && c.Safe:
		return errors.New("--safe needs --generate")
	case c.Generate == nil && c.Count != nil:
		return errors.New("--count needs --generate")
	case c.Generate == nil:
		return s.stream(rowCommand{build: command.Prime, path: c.File, unfitMethods: program.CurveMethods})
	case c.File != "":
		return errors.New("with --generate, prime reads no rows")
	case c.Count == nil:
		return c.generate(s, 1)
	case *c.Count < 0:
		return errors.New("--count cannot be negative")
	}
	return c.generate(s, *c.Count)
}

// generate prints primes in batches that start small, so that the first appear soon on any device.
func (c *primeCmd) generate(s *session, count int) error {
	const growth, largestBatch = 4, 1 << 14
	if err := s.openLazily(); err != nil {
		return err
	}
	generate := field.GeneratePrimes
	if c.Safe {
		generate = field.GenerateSafePrimes
	}
	bar := s.progressBar(nil, int64(count))
	defer func() { _ = bar.Finish() }()
	var primes device.Batch
	for done := 0; done < count && s.stdout.err == nil; done += primes.Len() {
		ctx := device.WithProgress(s.ctx, func(found, _ int) { _ = bar.Set(done + found) })
		if err := generate(ctx, s.dev, &primes, *c.Generate, min(count-done, max(1, growth*done), largestBatch)); err != nil {
			return err
		}
		s.noteNoGPU()
		for i := range primes.Len() {
			s.printf(`{"n":"%x"}`+"\n", primes.At(i))
		}
	}
	return nil
}
