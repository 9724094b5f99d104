package engine_test

import (
	"bytes"
	"context"
	"crypto"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Where secrets go, and that they do not stay there.

func isZeros(data []byte) bool { return bytes.Count(data, []byte{0}) == len(data) }

// leftovers returns the usages of the buffers that are not all zeros, but for the tables and the
// dispatches. It counts those that were freed since its last call. It clears the staging buffers,
// since public data may stay in them.
func (p *probe) leftovers(edge *faulty) (usages []gpu.Usage) {
	for b, usage := range edge.buffers {
		whole := gpu.Range{Buffer: b, Size: edge.sizes[b]}
		var data []byte
		switch {
		case edge.written[b]:
		case usage == gpu.Upload || usage == gpu.Download:
			data = p.mapped(whole)
		default:
			commands, read := p.snapshot(whole, usage)
			_, err := p.gpu.Submit(commands)
			require.NoError(p.t, err)
			data = read()
		}
		if !isZeros(data) {
			usages = append(usages, usage)
		}
		if clear(data); usage == gpu.Download { // an upload stays mapped between calls
			p.gpu.Unmap(b, 0)
		}
	}
	edge.hoard()
	return usages
}

func TestSecretsAreWiped(t *testing.T) {
	newSuite(t, sweptItems).each(nil, func(t *testing.T, o *subject) {
		p := newProbe(t, o.edge)
		p.leftovers(o.edge)
		o.works()
		if left := p.leftovers(o.edge); o.public {
			assert.ElementsMatch(t, []gpu.Usage{gpu.Upload, gpu.Download}, left, "only public data stays, and only in the staging buffers")
		} else {
			assert.Empty(t, left)
		}
	})
}

// endings are the ways in which a call can end early. Each makes the call, with that end at its
// k-th submission or download, and says which error it should give. On a slow adapter that is
// between two steps of a chunk.
var endings = map[string]func(o *subject, k int) (got, want error){
	"cancelled": func(o *subject, k int) (got, want error) {
		ctx, cancel := context.WithCancel(o.t.Context())
		defer cancel()
		o.engine.Link().Queue.AssumeSlow()
		return o.under(ctx, hooks{submit: onCall(k, func() error { cancel(); return nil })}), context.Canceled
	},
	"refused": func(o *subject, k int) (got, want error) {
		refusal := errors.New("refused")
		o.engine.Link().Queue.AssumeSlow()
		return o.under(o.t.Context(), hooks{submit: onCall(k, func() error { return refusal })}), refusal
	},
	"failed once taken": func(o *subject, k int) (got, want error) {
		failure := errors.New("failed")
		return o.under(o.t.Context(), hooks{accepted: onCall(k, func() error { return failure })}), failure
	},
	"faulty": func(o *subject, k int) (got, want error) {
		var download []byte
		flip := onCall(k, func() error { download[0] ^= 1; return nil })
		return o.under(o.t.Context(), onDownload(func(data []byte) {
			if download = data; !isZeros(data) {
				_ = flip()
			}
		})), device.ErrFault
	},
}

// onCall returns a function that calls f only the k-th time, from 0.
func onCall(k int, f func() error) func() error {
	return func() error {
		if k--; k == -1 {
			return f()
		}
		return nil
	}
}

// requireWipedAfterFailures ends a call in every way, at each of its first few chances.
func requireWipedAfterFailures(o *subject, chances int) {
	p := newProbe(o.t, o.edge)
	for _, name := range slices.Sorted(maps.Keys(endings)) {
		for k := range chances {
			o.works()
			output := o.out.Bytes()
			p.leftovers(o.edge)
			got, want := endings[name](o, k)
			if k == 0 || call.Fatal(got) != nil { // there may be no later chance
				require.ErrorIs(o.t, got, want)
				require.True(o.t, isZeros(output), "%s at %d: the output's memory", name, k)
			}
			require.Empty(o.t, p.leftovers(o.edge), "%s at %d", name, k)
		}
	}
	o.works()
}

func TestSecretsAreWipedAfterFailures(t *testing.T) {
	newSuite(t, sweptItems).each([]string{"rsa-decrypt", "ecdsa-sign-deterministic"}, func(_ *testing.T, o *subject) {
		requireWipedAfterFailures(o, 3)
	})
	t.Run("several chunks", func(t *testing.T) {
		s := newSuite(t, 1)
		s.n = 6000
		dev, edge := openFaulty(t, func(c *engine.Config) { c.Memory = engine.MinMemory })
		x, m := s.numbers(128), device.Repeat(s.random.Exact(1024).Bytes(), s.n)
		add := operation{run: func(ctx context.Context, on *bound, out *device.Batch) error {
			return field.Add(ctx, on.dev, out, x, x, m)
		}}
		o, p, chunks := s.bindOperation(t, add, dev, edge, forLargeBatches), newProbe(t, edge), 0
		edge.hoard() // the staging buffers grow during the first call
		o.worksUnder(hooks{upload: func([]byte) { chunks++ }})
		require.GreaterOrEqual(t, chunks, 3)
		require.Empty(t, p.leftovers(edge))
		requireWipedAfterFailures(o, 3)
	})
}

// The fastest RSA variant reads p and q from the uniform buffer.
func TestPrimesAreWipedFromTheUniformBuffer(t *testing.T) {
	if !Target(t).Float64 {
		t.Skip("only variants on 64-bit floats keep a modulus there")
	}
	s := newSuite(t, sweptItems)
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Software = false }) // or it would be offered none
	sign := s.named("rsa-sign")
	sign.method = "serial"
	o := s.prepare(t, sign, dev, edge, func(v program.Variant) bool { return strings.HasSuffix(v.Name, "-shared") })

	var seen []byte
	for _, step := range newProbe(t, edge).watch(o, uniformsBinding) {
		seen = append(seen, step.before[uniformsBinding]...)
	}
	for _, prime := range s.rsa.Primes {
		var limbs []byte // 64 bits each, little-endian
		for rest := new(big.Int).Set(prime); rest.Sign() > 0; rest.Rsh(rest, uint(limb.FloatWidth)) {
			one := new(big.Int).And(rest, Power(limb.FloatWidth, -1)).FillBytes(make([]byte, 8))
			slices.Reverse(one)
			limbs = append(limbs, one...)
		}
		require.True(t, bytes.Contains(seen, limbs), "the prime should be there during the call")
	}
	requireWipedAfterFailures(o, 3)
}

// Nothing can read these memories once a kernel has ended. So each kernel is given a last look at
// its own, and fails its item unless it finds zeros.
func TestKernelsWipeTheirTablesAndWorkgroupMemory(t *testing.T) {
	const (
		table     = "    wipe(table_moves);\n"
		workgroup = "    wipe_workgroup(local);\n"
	)
	each := func(outer, inner, word string) string {
		return fmt.Sprintf("for (var i = 0u; i < %s; i++) { for (var j = 0u; j < %s; j++) { fail_if(%s, 0x8000u); } }\n", outer, inner, word)
	}
	s := newSuite(t, sweptItems)
	for _, c := range []struct{ operation, method, after, look string }{
		{"exp", "serial", table, each("ENTRIES", "ENTRY_CELLS", "any(powers[i][j] != vec4(0u))")},
		{"exp-vartime", "serial", table, each("ENTRIES", "ENTRY_CELLS", "any(powers[i][j] != vec4(0u))")},
		{"exp", "cooperative", workgroup, "workgroupBarrier();" + each("2u", "GROUP", "boards[i * GROUP + j] != 0u || any(wide_boards[i * GROUP + j] != vec4(0u))")},
		{"exp-one-base", "cooperative", "    close_tables();\n", "workgroupBarrier();" + each("TABLE_CELLS", "4u", "staged[i][j] != 0u")},
		{"exp", "rns", workgroup, "workgroupBarrier();" + each("2u * GROUP / LANES", "LANES", "boards[i][j] != 0u")},
		{"ecdh", "ladder7", workgroup, "workgroupBarrier();" + each("GROUP / LANES * REGISTERS", "LIMBS", "registers[i][j] != 0i")},
	} {
		t.Run(c.operation+" "+c.method, func(t *testing.T) {
			dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Subgroups = false })
			looked := make(chan struct{}, 16)
			edge.set(hooks{source: func(source string) string {
				if strings.Contains(source, c.after) {
					looked <- struct{}{}
				}
				return strings.Replace(source, c.after, c.after+c.look, 1)
			}})
			op := s.named(c.operation)
			op.method = c.method
			o := s.bindOperation(t, op, dev, edge, func(v program.Variant) bool { return !v.Trial })
			err := op.run(t.Context(), o.on, o.out)
			assert.True(t, o.isRight(err, 0), err)
			assert.NotEmpty(t, looked)
		})
	}
}

func TestFloatLanesWipeTheirModulus(t *testing.T) {
	needFloats(t)
	const look = "for (var c = 0u; c < CELLS; c++) { fail_if(any(parked[parking_place(c)] != vec4(0u)), 0x8000u); }"
	x, m := Batch([]byte{3}), Batch(NewRandom(t).Exact(1024).Bytes())
	run := func(dev *device.Device, trace *engine.Trace) error {
		return field.Exp(engine.WithTrace(t.Context(), trace), dev, Batch(), x, x, m)
	}
	looking := func(with string) error {
		return run(onFloatsOf(t, program.Cooperative, rewrite{"power/parked", []string{"    wipe_own_cells();", with}, ""}, run), new(engine.Trace))
	}
	assert.NoError(t, looking("wipe_own_cells();"+look))
	assert.Error(t, looking(look), "the control")
}

// Drivers keep shaders on disk, and wgpu keeps a copy of what a gpu.Write carries.
func TestKeysAreInNoShaderAndNoWrite(t *testing.T) {
	var sources, tables [2]map[string]bool
	for k := range 2 {
		t.Run(fmt.Sprint("keys ", k), func(t *testing.T) { // the name is the seed
			sources[k], tables[k] = map[string]bool{}, map[string]bool{}
			var mu sync.Mutex
			s := newSuite(t, sweptItems)
			dev, edge := openFaulty(t, nil)
			edge.set(hooks{source: func(source string) string {
				mu.Lock()
				defer mu.Unlock()
				sources[k][source] = true
				return source
			}, commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
				if w, ok := commands[0].(gpu.Write); ok {
					tables[k][string(w.Data)] = true
				}
				return commands
			}})
			for _, name := range []string{"exp", "exp-rns", "exp-vartime", "rsa-sign", "rsa-decrypt", "ecdh-one-key", "ecdsa-sign", "dsa-sign"} {
				o := s.bindOperation(t, s.named(name), dev, edge, forLargeBatches)
				require.NoError(t, call.Fatal(o.run(t.Context(), o.on, o.out)))
			}
		})
	}
	assert.Greater(t, len(sources[0]), 10)
	assert.True(t, maps.Equal(sources[0], sources[1]), "the shaders depend on the keys or the moduli")
	assert.Greater(t, len(tables[0]), 2)
	assert.True(t, maps.Equal(tables[0], tables[1]), "the tables depend on the keys or the moduli")
}

// secretBases makes a private RSA call, and returns the base of each item's exponentiation by dP and
// by dQ, modulo that prime.
func secretBases(o *subject, p *probe, primes []*big.Int) (bases []string) {
	steps := p.watch(o, memoryBinding)
	power := slices.IndexFunc(steps, func(s *seenStep) bool { _, _, _, words := s.place("exponent", 0); return words > 0 })
	spread := steps[power-1]
	for part, prime := range primes {
		for item := range o.n {
			number := func(name string) *big.Int {
				return new(big.Int).SetBytes(spread.operand(name, part, item, spread.before[memoryBinding]))
			}
			require.Equal(o.t, prime, number("modulus"))
			bases = append(bases, new(big.Int).Mod(number("base"), prime).String())
		}
	}
	return bases
}

func TestChosenInputsAreBlinded(t *testing.T) {
	s := newSuite(t, sweptItems)
	dev, edge := openFaulty(t, nil)
	// bases returns those of two calls on equal items, and what they would be without blinding.
	bases := func(c []byte, run func(ctx context.Context, on *bound, out *device.Batch) error) (seen, plain []string) {
		o, p := s.prepare(t, operation{run: run}, dev, edge, forLargeBatches), newProbe(t, edge)
		for _, prime := range s.rsa.Primes {
			plain = append(plain, new(big.Int).Mod(new(big.Int).SetBytes(c), prime).String())
		}
		seen = append(secretBases(o, p, s.rsa.Primes), secretBases(o, p, s.rsa.Primes)...)
		slices.Sort(seen)
		return slices.Compact(seen), plain
	}

	// Signing is not blinded, which shows that this is the place to look.
	digest := s.random.Bytes(32)
	seen, plain := bases(slices.Concat([]byte{1}, bytes.Repeat([]byte{0xff}, 93), []byte{0}, digest), func(ctx context.Context, on *bound, out *device.Batch) error {
		return on.rsa.SignBatch(ctx, out, device.Repeat(digest, s.n), crypto.Hash(0))
	})
	assert.ElementsMatch(t, plain, seen)

	c := s.random.Bytes(127)
	for name, run := range map[string]func(ctx context.Context, on *bound, out *device.Batch) error{
		"raw": func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.rsa.RawPrivate(ctx, out, device.Repeat(c, s.n))
		},
		"OAEP": func(ctx context.Context, on *bound, out *device.Batch) error {
			return on.rsa.DecryptOAEP(ctx, out, device.Repeat(c, s.n), oaep)
		},
	} {
		seen, plain := bases(c, run)
		assert.Len(t, seen, 2*2*s.n, "%s: a base for each call, prime and item", name)
		assert.NotContains(t, seen, plain[0], name)
		assert.NotContains(t, seen, plain[1], name)
	}
}

// A faulty half would give the key away to whoever could read the staging buffer.
func TestAFailedResultNeverLeavesTheDevice(t *testing.T) {
	newSuite(t, 1).each([]string{"rsa-sign"}, func(t *testing.T, o *subject) {
		p := newProbe(t, o.edge)
		steps := p.watch(o, memoryBinding)
		half := 1 + slices.IndexFunc(steps, func(s *seenStep) bool { return s.name == "collect" })
		h, output := inMemory(p, true)(changed(steps, half, memoryBinding)[0], 0), []byte{1}
		h.bytes = func(usage gpu.Usage, data []byte) {
			if usage == gpu.Download && !isZeros(data) {
				output = bytes.Clone(data[:len(o.want.At(0))])
			}
		}
		require.ErrorIs(t, o.under(t.Context(), h), device.ErrFault)
		assert.True(t, isZeros(output))
	})
}

// Arithmetic on a point of another curve can give its scalar away.
func TestAPointThatLeavesTheCurveIsWithheld(t *testing.T) {
	s := newSuite(t, 1)
	point := s.made(func(ctx context.Context, out *device.Batch) error {
		return curve.P224().PublicKeys(ctx, s.cpu.dev, out, Batch([]byte{2}))
	})
	dev, edge := openFaulty(t, nil)
	ecdh := operation{run: func(ctx context.Context, on *bound, out *device.Batch) error { return on.curve.ECDH(ctx, out, point) }}
	o, p := s.prepare(t, ecdh, dev, edge, forLargeBatches), newProbe(t, edge)
	steps := p.watch(o, vectorsBinding)
	decoded := 1 + slices.IndexFunc(steps, func(s *seenStep) bool { return strings.Contains(s.name, "decode") })
	for _, at := range changed(steps, decoded, vectorsBinding)[:4] { // the lowest limbs of x
		err := o.under(t.Context(), inMemory(p, true)(at, 1))
		require.Equal(t, device.ErrFault, device.ItemErr(err, 0))
		require.Empty(t, o.out.At(0))
	}
}
