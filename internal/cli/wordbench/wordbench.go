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
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Kernel repeats an operation on a few words of state. It is a program.Shape.
type Kernel struct {
	Title    string
	PerRound int // operations in a round
	recipe   func(t program.Target) kernel.Recipe
	// operands cuts the state into the kernel's operands, of which `result` is the output.
	operands []operand
	result   string
	// state returns the i-th input, and expect its output.
	state  func(i int) []uint32
	expect func(state []uint32, rounds int) uint32
}

type operand struct {
	name  string
	words int
}

// Name implements program.Shape.
func (k *Kernel) Name() string { return k.recipe(program.Target{}).Name }

// Variants implements program.Shape.
func (k *Kernel) Variants(program.Target, string) ([]program.Variant, error) {
	return []program.Variant{{Name: "words"}}, nil
}

// Samples implements program.Shape.
func (k *Kernel) Samples() []program.Sample { return []program.Sample{k.Typical()} }

// Typical implements program.Shape.
func (k *Kernel) Typical() program.Sample { return program.Sample{Task: k.task(64, 3), Room: 4} }

func (k *Kernel) task(n, rounds int) program.Task {
	return program.Task{Shape: k, Items: batch.All(n),
		Build: func(v program.Variant) *program.Program { return k.program(v.Target, rounds) },
		CPU: func(i int, room []byte) (int, error) {
			binary.BigEndian.PutUint32(room, k.expect(k.state(i), rounds))
			return len(room), nil
		}}
}

func (k *Kernel) program(t program.Target, rounds int) *program.Program {
	const costPerOperation = 10
	p := &program.Program{Public: true}
	state := p.Input(4*len(k.state(0)), func(i int, dst []byte) error {
		for w, value := range k.state(i) {
			binary.BigEndian.PutUint32(dst[len(dst)-4-4*w:], value)
		}
		return nil
	})
	operands, at := program.Operands{}, 0
	for _, o := range k.operands {
		operands[o.name] = state.Slice(at, at+o.words)
		at += o.words
	}
	p.Add(program.Step{Kernel: kernel.New(k.recipe(t)), Rounds: rounds, Cost: costPerOperation * k.PerRound}, operands)
	p.Output = operands[k.result].(program.Num)
	p.Take = func(_ int, output, room []byte) (int, error) { return copy(room, output), nil }
	return p
}

// Run runs n items for some rounds, and compares every check-th with the host's answer.
func (k *Kernel) Run(ctx context.Context, h engine.Handle, n, rounds, check int) error {
	results := batch.NewResults(nil, n, 4)
	if err := h.Run(ctx, k.task(n, rounds), results); err != nil {
		return err
	}
	for i := 0; i < n; i += check {
		got, want := binary.BigEndian.Uint32(results.Room(i)), k.expect(k.state(i), rounds)
		if got != want {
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
		kernels = append(kernels, &Kernel{Title: method.title, PerRound: 8,
			operands: []operand{{"x", 1}, {"y", 1}, {"d", 1}, {"first", 1}, {"second", 1}}, result: "x",
			recipe: func(t program.Target) kernel.Recipe {
				return kernel.Recipe{Name: fmt.Sprintf("multiplication-%d-%s", number+1, t.Arithmetic()), File: "rns/multiplications",
					Choices: kernel.Choices{"product": words.ProductFile(t)}, Constants: kernel.Constants{"METHOD": number + 1}}
			},
			state: func(i int) []uint32 {
				r := rand.New(rand.NewPCG(uint64(i), 1))
				m := method.modulus(r)
				pick := func(kind int) uint32 { return [...]uint32{0, 1, m[0] - 1, m[0] - 2, r.Uint32N(m[0])}[min(kind, 4)] }
				return []uint32{pick(i % 16), pick(i / 16 % 16), m[0], m[1], m[2]}
			},
			expect: func(s []uint32, rounds int) uint32 {
				power := new(big.Int).Exp(big.NewInt(int64(s[1])), big.NewInt(int64(8*rounds)), big.NewInt(int64(s[2])))
				return uint32(power.Uint64() * uint64(s[0]) % uint64(s[2]))
			}})
	}
	return kernels
}

// Rate returns the kernel of bare multiply-adds on one unit.
func Rate(unit limb.Unit) *Kernel {
	return &Kernel{Title: fmt.Sprint(unit, " multiply-add"), PerRound: 256,
		operands: []operand{{"seed", 1}, {"limbs", 16}, {"sum", 1}}, result: "sum",
		recipe: func(t program.Target) kernel.Recipe {
			r := kernel.Recipe{Name: fmt.Sprint("rate-", unit), File: "bench/rate", Choices: kernel.Choices{"columns": fmt.Sprint("bench/columns_", unit)}}
			if unit == limb.F64 {
				r.Constants = kernel.Constants{"SUBNORMALS": kernel.Bool(t.Subnormals)}
			}
			return r
		},
		state: func(i int) []uint32 {
			r, state := rand.New(rand.NewPCG(uint64(i), 2)), make([]uint32, 18)
			for j := range state {
				state[j] = r.Uint32N(1 << 16)
			}
			return state
		},
		expect: func(s []uint32, rounds int) uint32 {
			sum := s[17]
			for row := range uint32(16 * rounds) {
				x := (s[0] + row/16*(2*(row%16)+1)) & 0xffff
				for j := range uint32(16) {
					sum += s[1+(row+j)%16] * x * (2*j + 1)
				}
			}
			return sum
		}}
}
