package command

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// BenchmarkAroundTheCalls times what a row costs besides its cryptography: reading, parsing, hashing,
// gathering and printing. That bounds the command line on a fast GPU.
func BenchmarkAroundTheCalls(b *testing.B) {
	const count, sigSize = 1_000_000, 71
	for name, build := range map[string]func(*device.Device, Flags) (*Command, error){"sign": Sign, "verify": Verify} {
		b.Run(name, func(b *testing.B) {
			var input []byte
			random := testenv.NewRandom(b)
			for i := range count {
				if name == "sign" {
					input = fmt.Appendf(input, "message %d\n", i)
				} else {
					input = fmt.Appendf(input, `{"text":"message %d","sig":"%x"}`+"\n", i, random.Bytes(sigSize))
				}
			}
			c, err := build(testenv.CPU(b), Flags{Key: testenv.Path(b, "testvectors", "keys", "p256.pem")})
			require.NoError(b, err)
			sigs := random.Bytes(2 * maxBlockRows * sigSize) // one read may go past the limit
			c.run = func(_ context.Context, _ shape, items []*item, out *device.Batch) error {
				operand(items, operandMessage)
				operand(items, operandSignature)
				*out = *device.Wrap(sigs[:len(items)*sigSize], sigSize)
				return nil
			}
			b.ReportAllocs()
			for b.Loop() {
				in, err := rows.NewReader(bytes.NewReader(input), name == "sign", c.Columns)
				require.NoError(b, err)
				summary, err := c.Stream(b.Context(), in, io.Discard, func(Summary) {})
				require.NoError(b, err)
				require.Equal(b, Summary{Rows: count, Read: count}, summary)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/row")
		})
	}
}
