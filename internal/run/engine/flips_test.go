package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// Sweeps of one flipped bit a call. Each call has three items, of which the second fails if it can.

const sweptItems = 3

var signatureOperations = []string{"rsa-sign", "rsa-decrypt", "rsa-verify", "ecdsa-sign", "ecdsa-sign-deterministic", "ecdsa-verify", "schnorr-sign",
	"dsa-sign", "dsa-sign-deterministic", "dsa-verify"}

// site is a word to flip a bit in.
type site struct {
	when    int // the index of a chunk or a step
	binding int
	word    int
}

// sweep flips bits in one operation, and counts the outcomes.
type sweep struct {
	*subject
	*rand.Rand
	flips, caught int
}

func newSweep(o *subject) *sweep {
	o.engine.Link().Queue.StopSlicing() // a site names its dispatch by number
	s := &sweep{subject: o, Rand: rand.New(NewRandom(o.t))}
	o.t.Cleanup(func() { o.t.Logf("%d flips, %d caught", s.flips, s.caught) })
	return s
}

// some returns about n of the sites on lavapipe in the wide arithmetic. It returns more on a GPU,
// many more if long sweeps were asked for, and fewer where calls are slower.
func (s *sweep) some(n int, sites []site) []site {
	require.NotEmpty(s.t, sites)
	switch info := s.on.dev.Info(); {
	case info.Kind == device.Hardware:
		n *= 2
	case Full(s.on.dev):
		n *= 64
	case IsSwiftShader(s.on.dev):
		n = (n + 7) / 8
	case info.Arithmetic == device.Portable:
		n = (n + 2) / 3
	}
	s.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	return sites[:min(n, len(sites))]
}

// try makes a call under a fault. Each item must be right, or fail with ErrFault and no output.
// It reports whether any did the second.
func (s *sweep) try(h hooks, where string) (caught bool) {
	s.t.Helper()
	err := s.under(s.t.Context(), h)
	for i := range s.n {
		if errors.Is(device.ItemErr(err, i), device.ErrFault) {
			caught = true
			require.True(s.t, s.isWithheld(i), "%s: item %d failed, but has an output", where, i)
		} else {
			require.True(s.t, s.isRight(err, i), "%s: item %d is wrong, and its error is %v", where, i, device.ItemErr(err, i))
		}
	}
	s.flips++
	s.caught += kernel.Bool(caught)
	return caught
}

// each tries a random bit at each site, and makes sure now and then that the device still works.
func (s *sweep) each(sites []site, fault func(at site, bit int) hooks) {
	s.t.Helper()
	const worksEvery = 8
	for k, at := range sites {
		bit := s.IntN(32)
		s.try(fault(at, bit), fmt.Sprintf("bit %d at %+v", bit, at))
		if k%worksEvery == 0 || k == len(sites)-1 {
			s.works()
		}
	}
}

func inMemory(p *probe, booked bool) func(at site, bit int) hooks {
	return func(at site, bit int) hooks {
		return beforeSteps(func(s step) []gpu.Command {
			if s.index != at.when {
				return nil
			}
			return p.flip(s, at.binding, at.word, bit, booked)
		})
	}
}

// changed returns the words of a binding that the step before steps[i] has changed. Before the first
// step of a chunk, those are the upload.
func changed(steps []*seenStep, i, binding int) (sites []site) {
	now := steps[i].before[binding]
	earlier := make([]byte, len(now))
	if steps[i].name != "load" {
		earlier = steps[i-1].before[binding]
	}
	for word := range len(now) / 4 {
		if wordAt(now, word) != wordAt(earlier, word) {
			sites = append(sites, site{i, binding, word})
		}
	}
	return sites
}

// An upload is the uniforms, the constants and the items' records. The ledger covers every word.
func TestFlippedUploads(t *testing.T) {
	newSuite(t, sweptItems).each(nil, func(t *testing.T, o *subject) {
		s := newSweep(o)
		var pieces [][]site // one for each copy from an upload
		chunk := -1
		o.worksUnder(hooks{upload: func([]byte) { chunk++ }, commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
			for _, c := range commands {
				if c, ok := c.(gpu.Copy); ok && o.edge.buffers[c.From.Buffer] == gpu.Upload {
					var piece []site
					for word := range c.From.Size / 4 {
						piece = append(piece, site{when: chunk, word: c.From.Offset/4 + word})
					}
					pieces = append(pieces, piece)
				}
			}
			return commands
		}})
		var sites []site
		for _, piece := range pieces {
			sites = append(sites, piece[0], piece[len(piece)-1])
		}
		s.each(append(sites, s.some(16, slices.Concat(pieces...))...), func(at site, bit int) hooks {
			chunk := -1
			return hooks{upload: func(data []byte) {
				if chunk++; chunk == at.when {
					flipBit(data, at.word, bit)
				}
			}}
		})
		require.Equal(t, s.flips, s.caught)
	})
}

func TestFlippedMemoryBetweenSteps(t *testing.T) {
	newSuite(t, sweptItems).each(signatureOperations, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		steps := p.watch(o, memoryBinding, vectorsBinding)
		var sites []site // as many for a step that writes little as for one that writes much
		for i := range steps {
			written := append(changed(steps, i, memoryBinding), changed(steps, i, vectorsBinding)...)
			for range min(len(written), 8) {
				sites = append(sites, written[s.IntN(len(written))])
			}
		}
		s.each(s.some(32, sites), inMemory(p, false))
		require.Equal(t, s.flips, s.caught)
	})
}

// No one bit may turn a verdict, before the comparison or after it.
func TestFlippedTally(t *testing.T) {
	tally := kernel.StructOf(kernel.Prelude, "Tally")
	newSuite(t, sweptItems).each([]string{"ecdsa-verify", "dsa-verify", "inverse"}, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		steps := p.watch(o)
		seal := slices.IndexFunc(steps, func(s *seenStep) bool { return s.name == "seal" })
		stamps := tally.Offset("items")
		failures := stamps + steps[seal].member("stride")
		for _, bit := range []int{0, 1, 16, 17} { // those of the programs' own failures
			for item := range 2 {
				at := site{seal, tallyBinding, failures + item}
				require.True(t, s.try(inMemory(p, false)(at, bit), fmt.Sprintf("bit %d of item %d's failure", bit, item)))
			}
		}
		var sites []site
		for when := range seal + 1 {
			for _, word := range []int{tally.Offset("ledger"), stamps - 1, stamps, stamps + 1, failures, failures + 1} {
				sites = append(sites, site{when, tallyBinding, word})
			}
		}
		s.each(s.some(16, sites), inMemory(p, false))
		require.Equal(t, s.flips, s.caught)
	})
}

// The operations have every kind of entry point between them.
func TestFlippedDispatches(t *testing.T) {
	newSuite(t, sweptItems).each([]string{"exp", "exp-cooperative", "exp-rns", "ecdsa-sign"}, func(t *testing.T, o *subject) {
		s := newSweep(o)
		var inner, others []site
		for i, seen := range newProbe(t, o.edge).watch(o) {
			for word := range len(seen.header) / 4 {
				// Were the parity to miss another word, a kernel could loop until a GPU is lost.
				harmless := word == dispatchStruct.Offset("stamp") || word == dispatchStruct.Offset("parity")
				switch {
				case wordAt(seen.header, word) == 0 || !harmless && !o.engine.Link().Info.Software:
				case strings.HasPrefix(seen.name, "power") || strings.HasPrefix(seen.name, "p224-sign"):
					inner = append(inner, site{when: i, word: word})
				default:
					others = append(others, site{when: i, word: word})
				}
			}
		}
		s.each(append(s.some(24, inner), s.some(40, others)...), func(at site, bit int) hooks {
			return beforeSteps(func(s step) []gpu.Command {
				if s.index == at.when {
					flipBit(s.header, at.word, bit)
				}
				return nil
			})
		})
		require.Equal(t, s.flips, s.caught)
	})
}

// A table outlasts a call, so the device must also get rid of the damage. No loop's length comes
// from a table.
func TestFlippedTables(t *testing.T) {
	newSuite(t, sweptItems).each([]string{"exp-rns", "ecdsa-sign", "ecdsa-verify"}, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		reader := slices.MaxFunc(p.watch(o), func(a, b *seenStep) int { return a.Bindings[tableBinding].Size - b.Bindings[tableBinding].Size })
		size := reader.Bindings[tableBinding].Size
		var sites []site
		for word := range size / 4 {
			sites = append(sites, site{reader.index, tableBinding, word})
		}
		for _, at := range append([]site{sites[0], sites[len(sites)-1]}, s.some(8, sites)...) {
			bit := s.IntN(32)
			require.True(t, s.try(inMemory(p, false)(at, bit), fmt.Sprintf("bit %d at %+v", bit, at)))
			onItsWay := hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
				if w, ok := commands[0].(gpu.Write); ok && len(w.Data) == size {
					flipBit(w.Data, at.word, bit)
				}
				return commands
			}}
			require.True(t, s.try(onItsWay, fmt.Sprintf("bit %d of the next upload's word %d", bit, at.word)))
			s.works()
		}
	})
}

func TestFlippedDownloads(t *testing.T) {
	newSuite(t, sweptItems).each([]string{"add", "ecdsa-verify"}, func(t *testing.T, o *subject) {
		s, steps := newSweep(o), newProbe(t, o.edge).watch(o)
		seal := steps[slices.IndexFunc(steps, func(s *seenStep) bool { return s.name == "seal" })]
		_, _, _, recordWords := seal.place("record", 0)
		var sites []site
		for word := range sweptItems * recordWords {
			sites = append(sites, site{word: word})
		}
		s.each(s.some(32, sites), func(at site, bit int) hooks {
			return onDownload(func(data []byte) { flipBit(data, at.word, bit) })
		})
		require.Equal(t, s.flips, s.caught)
	})
}

// A kernel that computes a wrong word books it like a right one, so the ledger balances. What is left
// is RSA's check, the verification of a deterministic signature, and its nonce's second copy.
func TestWrongWordsFromKernelsReleaseNoSignature(t *testing.T) {
	names := []string{"rsa-sign", "rsa-decrypt", "ecdsa-sign-deterministic", "ecdsa-sign-deterministic-sha384", "ecdsa-sign-each-deterministic",
		"dsa-sign-deterministic"}
	newSuite(t, 1).each(names, func(t *testing.T, o *subject) {
		s, p := newSweep(o), newProbe(t, o.edge)
		steps := p.watch(o, memoryBinding, vectorsBinding)
		var sites []site
		for i := 2; steps[i-1].name != "seal"; i++ {
			written := append(changed(steps, i, memoryBinding), changed(steps, i, vectorsBinding)...)
			for range min(len(written), 8) {
				sites = append(sites, written[s.IntN(len(written))])
			}
		}
		sites = s.some(32, sites)
		// RSA's check compares with the input as it was loaded, and so cannot tell if that is wrong.
		if !strings.HasPrefix(o.name, "rsa") {
			sites = append(sites, Sample(o.on.dev, 8, changed(steps, 1, memoryBinding))...)
		}
		for _, at := range sites {
			bit := s.IntN(32)
			err := o.under(t.Context(), inMemory(p, true)(at, bit))
			require.NotContains(t, fmt.Sprint(err), "stale or damaged", "the ledger should balance")
			require.True(t, o.isRight(err, 0) || err != nil && o.isWithheld(0), "bit %d at %+v gave a wrong result", bit, at)
			s.flips++
			s.caught += kernel.Bool(err != nil)
		}
		require.Positive(t, s.caught)
	})
}
