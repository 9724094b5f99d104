package rns_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/rns"
	"github.com/pkgpu/pkgpu/internal/arith/words"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

const oneExtension = `
//! import rns/extend
//! constant LANES
//! operand residues
//! operand extended
//! argument base
//! argument method

fn run() {
    let s = argument_base();
    let method = argument_method();
    let x = vec2(mul_mod(word(operand_residues(), lane), scale(method, base(s)), base(s).prime), word(operand_residues(), LANES));
    let extended = extend(method, true, x, s, base(s), column(matrix_of(method, s)), base(1u - s).prime);
    book(set_new_word(operand_extended(), lane, extended.x));
}`

func residues(x *big.Int, primes []uint64) []byte {
	var out []byte
	for i := range primes {
		out = binary.BigEndian.AppendUint32(out, uint32(new(big.Int).Mod(x, new(big.Int).SetUint64(primes[len(primes)-1-i])).Uint64()))
	}
	return out
}

func TestEachExtensionAlone(t *testing.T) {
	sizes := []int{256, 1024}
	if Full(Adapter(t)) {
		sizes = append(sizes, rns.MaxBits)
	}
	for _, bits := range sizes {
		bases, err := rns.New(bits, nil)
		require.NoError(t, err)
		n, r, table := rns.Size(bits), NewRandom(t), &program.Table{Words: bases.Table()}
		k := kernel.New(kernel.Recipe{Name: fmt.Sprint("extension-", bits), File: "test", Text: oneExtension, Group: n,
			Constants: kernel.Constants{"LANES": n, "QUADS": n / 4}, Choices: kernel.Choices{"product": words.ProductFile(Target(t))}})
		for _, name := range slices.Sorted(maps.Keys(rns.Extensions)) {
			method := rns.Extensions[name]
			for s, whole := range bases.Range {
				limit := whole
				if name == "kawamura" {
					limit = bases.KawamuraLimit(s)
				}
				values := []*big.Int{new(big.Int), big.NewInt(1), big.NewInt(2), Int(limit, -1), Int(limit, -2), new(big.Int).Rsh(limit, 1), r.Exact(bits), r.Runs(bits)}
				p := new(program.Program)
				in := p.Number(program.Values{Size: 4 * (n + 1), At: func(i int) []byte { return residues(values[i], append(bases.Primes[s][:n:n], 1<<32)) }})
				p.Output = p.Scratch(n)
				p.Add(program.Step{Kernel: k, Lanes: n, Table: table, Arguments: program.Arguments{"base": s, "method": method}},
					program.Operands{"residues": in, "extended": p.Output})
				out := RunProgram(t, p, len(values))
				for i, x := range values {
					if name == "bajard" {
						x = bajardSum(x, whole, bases.Primes[s])
						require.Negative(t, x.Cmp(new(big.Int).Mul(whole, big.NewInt(int64(n)))))
					}
					require.Equal(t, residues(x, bases.Primes[1-s]), out.At(i), "%s from base %d, %d bits, value %d", name, s, bits, i)
				}
			}
		}
	}
}

// bajardSum is the remainder theorem's sum before its reduction.
func bajardSum(x, whole *big.Int, primes []uint64) *big.Int {
	sum := new(big.Int)
	for _, prime := range primes {
		p := new(big.Int).SetUint64(prime)
		cofactor := new(big.Int).Div(whole, p)
		digit := new(big.Int).ModInverse(cofactor, p)
		sum.Add(sum, digit.Mul(digit, x).Mod(digit, p).Mul(digit, cofactor))
	}
	return sum
}

func TestBoundsAreChecked(t *testing.T) {
	_, err := rns.New(2*rns.MaxBits, nil)
	assert.ErrorContains(t, err, "could overflow")
	// The worst modulus is a product of as many of the best primes as fit.
	usual, err := rns.New(rns.MaxBits, nil)
	require.NoError(t, err)
	assert.EqualValues(t, rns.UnluckyPrime, usual.Primes[rns.A][0])
	others, err := rns.New(rns.MaxBits, usual.Range[0])
	require.NoError(t, err)
	assert.NotSubset(t, others.Primes[0], usual.Primes[0][:1])
}
