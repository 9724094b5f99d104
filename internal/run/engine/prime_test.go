package engine_test

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	. "github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// primeOperations has the primality test. A search runs the same programs, on items that differ from
// call to call. The odd items are too long, and of the even ones every other is composite.
func (s *suite) primeOperations() []operation {
	numbers := s.batch(func(i int) []byte {
		return [...][]byte{Power(31, -1).Bytes(), Power(8192, 1).Bytes(), big.NewInt(3215031751).Bytes(), Power(8192, 3).Bytes()}[i%4]
	})
	return []operation{{name: "is-prime", run: func(ctx context.Context, on *bound, out *device.Batch) error {
		out.Reset()
		answers, err := field.IsPrime(ctx, on.dev, numbers)
		for i, isPrime := range answers {
			if device.ItemErr(err, i) != nil {
				out.Append(nil)
			} else {
				out.Append(fmt.Append(nil, isPrime))
			}
		}
		return err
	}}}
}

// The device passes its known-answer tests, and then gives one value for every power modulo a candidate.
// With 1 it calls every candidate prime, and with 0 none.
func TestALyingDeviceReleasesNoPrime(t *testing.T) {
	const end = "    check_in(result);\n"
	for value, message := range map[int]string{1: "could not confirm a prime", 0: "called composite"} {
		dev, edge := openFaulty(t, nil)
		edge.set(hooks{source: func(source string) string {
			if kernelName(source) != "collect" {
				return source
			}
			assert.Contains(t, source, end)
			// No sample's modulus has 100 or 516 bits.
			return strings.Replace(source, end, fmt.Sprintf(`
				let top = select(3u, 16u, operand_modulus().words > 8u);
				if word(operand_modulus(), top) >> 3u == 1u && word(operand_modulus(), top + 1u) == 0u {
					for (var i = 0u; i < result.words; i++) { set_word(result, i, select(0u, %du, i == 0u)); }
				}`, value)+end, 1)
		}})
		out := Batch([]byte("old"))
		err := field.GeneratePrimes(t.Context(), dev, out, 100, 3)
		require.ErrorIs(t, call.Fatal(err), device.ErrFault)
		assert.ErrorContains(t, err, message)
		assert.Zero(t, out.Len())
		if value == 1 {
			assert.ErrorContains(t, field.GenerateSafePrimes(t.Context(), dev, out, 100, 1), message)
		}
		if value == 1 && !IsSwiftShader(dev) {
			keys, err := rsa.GenerateKeys(t.Context(), dev, 2*516, 1)
			assert.ErrorContains(t, err, message)
			assert.Nil(t, keys)
		}
	}
}

func TestASearchLeavesNoSecretOnTheDevice(t *testing.T) {
	dev, edge := openFaulty(t, nil)
	search := func() { require.NoError(t, field.GenerateSafePrimes(t.Context(), dev, Batch(), 64, 1)) }
	search()
	p := newProbe(t, edge)
	p.leftovers(edge)
	search()
	call.Handle(dev).Engine().AwaitCleanUp()
	assert.Empty(t, p.leftovers(edge))
}
