package command

import (
	"context"
	"strconv"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// Prime tests numbers for primality.
func Prime(dev *device.Device, _ Flags) (*Command, error) {
	c := &Command{answer: func(text []byte, it *item) []byte { return append(appendName(text, "prime"), it.result...) }}
	c.need("n")
	c.parse = func(row *rows.Row, it *item, _ *scratch) (err error) {
		it.operands[0], err = hexColumn(row, "n")
		return err
	}
	c.run = func(ctx context.Context, _ shape, items []*item, out *device.Batch) error {
		answers, err := field.IsPrime(ctx, dev, operand(items, 0))
		out.Reset()
		for _, isPrime := range answers {
			out.Append([]byte(strconv.FormatBool(isPrime)))
		}
		return err
	}
	return c, nil
}
