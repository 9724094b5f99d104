// Package wordbench runs the kernels that work on single words: Harrison and Waldron's modular
// multiplications, and bare multiply-adds, whose rate is the ceiling for every other kernel.
package wordbench

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Kernel repeats an operation on a few words of state. It is a program.Family.
type Kernel struct {
	Title   string
	PerUnit int // operations in a unit
	module  func(t program.Target) kernel.Module
	words   int
	result  int // the word of the state that is the output
	// state returns the i-th input, and expect its output.
	state  func(i int) []uint32
	expect func(state []uint32, units int) uint32
}

// Name implements program.Family.
func (k *Kernel) Name() string { return k.module(program.Target{}).Name }

// Variants implements program.Family.
func (k *Kernel) Variants(program.Target, string) ([]program.Variant, error) {
	return []program.Variant{{Name: "words"}}, nil
}

// Sample implements program.Family.
func (k *Kernel) Sample(bool) *program.Task { return k.task(64, 2) }

func (k *Kernel) task(n, units int) *program.Task {
	results := batch.NewResults(nil, n, 4)
	return &program.Task{Family: k, Results: results,
		CPU: func(i int) error {
			binary.BigEndian.PutUint32(results.Slot(i), k.expect(k.state(i), units))
			return nil
		},
		Build: func(v program.Variant) (*program.Job, error) {
			j := &program.Job{Take: func(i int, output []byte) error { copy(results.Slot(i), output); return nil }}
			state := j.Field(4*k.words, func(i int, dst []byte) error {
				for w, value := range k.state(i) {
					binary.BigEndian.PutUint32(dst[len(dst)-4-4*w:], value)
				}
				return nil
			})
			j.Then(program.Step{Kernel: k.module(v.Target).Kernel(), Parts: [][]program.Num{{state}}, Units: units, Cost: 10 * k.PerUnit})
			j.Output = state.Slice(k.result, k.result+1)
			return j, nil
		}}
}

// Run runs n items for some units, and compares every check-th with the host's answer.
func (k *Kernel) Run(ctx context.Context, h *engine.Handle, n, units, check int) error {
	t := k.task(n, units)
	if err := h.Run(ctx, t); err != nil {
		return err
	}
	for i := 0; i < n; i += check {
		if got, want := binary.BigEndian.Uint32(t.Results.Slot(i)), k.expect(k.state(i), units); got != want {
			return fmt.Errorf("%s gave %#x for %#x, not %#x", k.Title, got, k.state(i), want)
		}
	}
	return nil
}

// Multiplications returns Harrison and Waldron's six methods, and then the one that RNS uses.
func Multiplications() []*Kernel {
	near := func(top, gap uint32) func(*rand.Rand) [3]uint32 {
		return func(r *rand.Rand) [3]uint32 { return [3]uint32{top - r.Uint32N(gap)} }
	}
	methods := []struct {
		title   string
		modulus func(r *rand.Rand) [3]uint32 // and its constants
	}{
		{"32-bit long division", near(math.MaxUint32, 1<<31)},
		{"32-bit invariant division", func(r *rand.Rand) [3]uint32 {
			d := r.Uint32() | 1<<31
			return [3]uint32{d, uint32(math.MaxUint64 / uint64(d))}
		}},
		{"32-bit residue multiplication", near(math.MaxUint32, 1<<11-1)},
		{"32-bit native with CRT", func(r *rand.Rand) [3]uint32 {
			p := 0xffff - 2*r.Uint32N(1000)
			return [3]uint32{p * (p - 2), p | (p-2)<<16, p / 2} // (p - 2)·(p - 1)/2 = 1 mod p
		}},
		{"16-bit native", near(1<<16-1, 1<<15)},
		{"12-bit floats", near(1<<12-1, 1<<11)},
		{"28-bit residue multiplication", near(1<<28-1, 15999)},
	}
	var kernels []*Kernel
	for number, method := range methods {
		kernels = append(kernels, &Kernel{Title: method.title, PerUnit: 8, words: 5,
			module: func(t program.Target) kernel.Module {
				product, arithmetic := kernel.Products(t.Wide)
				return kernel.Module{Name: fmt.Sprintf("multiplication-%d-%s", number+1, arithmetic), Group: 64, Constants: kernel.Constants{"METHOD": number + 1},
					Files: []string{"runner/thread_per_item", product, "rns/residue", "rns/multiplications"}}
			},
			state: func(i int) []uint32 {
				r := rand.New(rand.NewPCG(uint64(i), 1))
				m := method.modulus(r)
				pick := func(kind int) uint32 { return [...]uint32{0, 1, m[0] - 1, m[0] - 2, r.Uint32N(m[0])}[min(kind, 4)] }
				return []uint32{pick(i % 16), pick(i / 16 % 16), m[0], m[1], m[2]}
			},
			expect: func(s []uint32, units int) uint32 {
				power := new(big.Int).Exp(big.NewInt(int64(s[1])), big.NewInt(int64(8*units)), big.NewInt(int64(s[2])))
				return uint32(power.Uint64() * uint64(s[0]) % uint64(s[2]))
			}})
	}
	return kernels
}

// Rate returns the kernel of bare multiply-adds on one multiplier.
func Rate(unit limb.Unit) *Kernel {
	types := map[limb.Unit]string{
		limb.U32: "alias Limb = u32;\nalias Column = u32;\nfn multiply_add(a: Limb, b: Limb, c: Column) -> Column { return a * b + c; }\nfn digest(c: Column) -> u32 { return c; }\n",
		limb.U64: "alias Limb = u32;\nalias Column = u64;\nfn multiply_add(a: Limb, b: Limb, c: Column) -> Column { return u64(a) * u64(b) + c; }\nfn digest(c: Column) -> u32 { return u32(c) + u32(c >> 63u); }\n",
		limb.F64: "alias Limb = u64;\nfn multiply_add(a: Limb, b: Limb, c: Column) -> Column { return add_product(c, a, factor_of(b)); }\nfn digest(c: Column) -> u32 { return c.low + u32(high(c) >> 63u); }\n",
	}[unit]
	return &Kernel{Title: fmt.Sprint(unit, " multiply-add"), PerUnit: 256, words: 18, result: 17,
		module: func(t program.Target) kernel.Module {
			m := kernel.Module{Name: fmt.Sprint("rate-", unit), Group: 64, Files: []string{"runner/thread_per_item", "bench/rate"},
				Generate: func() (string, error) { return types, nil }}
			if unit == limb.F64 {
				m.Files, m.Constants = append(m.Files, "power/floats"), kernel.Constants{"SUBNORMALS": kernel.Flag(t.Subnormals)}
			}
			return m
		},
		state: func(i int) []uint32 {
			r, state := rand.New(rand.NewPCG(uint64(i), 2)), make([]uint32, 18)
			for j := range state {
				state[j] = r.Uint32N(1 << 16)
			}
			return state
		},
		expect: func(s []uint32, units int) uint32 {
			sum := s[17]
			for row := range uint32(16 * units) {
				x := (s[0] + row/16*(2*(row%16)+1)) & 0xffff
				for j := range uint32(16) {
					sum += s[1+(row+j)%16] * x * (2*j + 1)
				}
			}
			return sum
		}}
}
