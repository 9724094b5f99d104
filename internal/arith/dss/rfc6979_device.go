package dss

import (
	"context"
	"crypto"

	"github.com/pkgpu/pkgpu/internal/arith/sha2"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

var rfc6979Kernels = sha2.NewKernels("rfc6979", "dss/rfc6979")

// deterministicOnDevice adds the nonce of RFC 6979 with the hash h to a program. Two threads derive it,
// and share nothing that a kernel has computed. A wrong digest in both would give another digest's nonce.
func (n Order) deterministicOnDevice(b *words.Builder, h crypto.Hash, order, key, z program.Num) (forR, forS program.Num) {
	const blocks = 32
	tDigests := (len(n) + h.Size() - 1) / h.Size()
	digests := b.Remainders(z, order, order) // bits2octets
	part := func(k, digest program.Num) program.Operands {
		return program.Operands{"k": k, "t": b.Scratch(tDigests * h.Size() / 4), "order": order, "key": key, "digest": digest}
	}
	forR, forS = b.Scratch(order.Words), b.Scratch(order.Words)
	b.Add(rfc6979Kernels.Step(b.Target, h, blocks, program.Arguments{"bits": n.Bits(), "fault": b.Failure(program.ErrFault)}),
		part(forR, digests[0]), part(forS, digests[1]))
	return forR, forS
}

// DeterministicSample tests that derivation by itself, for an order as long as n that is just above a
// power of two. Half of the candidates are then thrown away, and half of the digests must be reduced.
func (n Order) DeterministicSample(s program.Shape, h crypto.Hash) program.Sample {
	const items = 12
	low := Order(program.SampleBytes(0, len(n)))
	low[0], low[1] = 1<<((n.Bits()-1)%8), 0
	key := func(i int) []byte { return program.SampleBytes(1+i, len(n)-1) }
	digest := func(i int) []byte { return program.SampleBytes(1+items+i, len(n)) }
	nonces := low.Deterministic(h, key, digest)

	build := func(v program.Variant) *program.Program {
		b := words.NewBuilder(v.Target)
		x := b.Number(program.Values{Size: len(n), At: key})
		_, b.Output = low.deterministicOnDevice(b, h, b.Constant(low), x, low.Digest(b.Program, digest))
		b.Take = func(_ int, output, room []byte) (int, error) {
			program.Align(room, output)
			return len(room), nil
		}
		return b.Program
	}
	onCPU := func(_ context.Context, i int, room []byte) (int, error) {
		nonces.Given(i, room)
		return len(room), nil
	}
	return program.Sample{Task: program.Task{Shape: s, Items: batch.All(items), Build: build, CPU: onCPU}, Room: len(n)}
}
