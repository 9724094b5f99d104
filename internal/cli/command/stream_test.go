package command

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/rows"
)

// echo returns a command whose result is its row's text.
func echo() *Command {
	return &Command{
		answer: inHex("echo"),
		parse: func(row *rows.Row, it *item, _ *scratch) error {
			it.operands[0] = []byte(value(row, "text"))
			return nil
		},
		run: func(_ context.Context, _ shape, items []*item, out *device.Batch) error {
			for _, it := range items {
				out.Append(it.operands[0])
			}
			return nil
		},
	}
}

func stream(ctx context.Context, t *testing.T, c *Command, in io.Reader, out io.Writer) (Summary, error) {
	reader, err := rows.NewReader(in, true, c.Columns)
	require.NoError(t, err)
	return c.Stream(ctx, reader, out, func(Summary) {})
}

// oneLineThen gives a line, and then whatever rest does.
func oneLineThen(rest io.Reader) io.Reader { return io.MultiReader(strings.NewReader("a\n"), rest) }

// silent returns input that has not ended, and brings nothing.
func silent(t *testing.T) io.Reader {
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	return r
}

type panicking struct{}

func (panicking) Read([]byte) (int, error)  { panic("in Read") }
func (panicking) Write([]byte) (int, error) { panic("in Write") }

func TestAPanicInAnyStageIsAnError(t *testing.T) {
	_, err := stream(t.Context(), t, echo(), oneLineThen(panicking{}), io.Discard)
	assert.ErrorContains(t, err, "in Read")
	_, err = stream(t.Context(), t, echo(), oneLineThen(silent(t)), panicking{})
	assert.ErrorContains(t, err, "in Write")

	c := echo()
	c.run = func(context.Context, shape, []*item, *device.Batch) error { panic("in run") }
	_, err = stream(t.Context(), t, c, oneLineThen(silent(t)), io.Discard)
	assert.ErrorContains(t, err, "in run")
}

func TestAPanicInParsingFailsItsRow(t *testing.T) {
	const count = 4 * grain // enough for several goroutines
	c := echo()
	c.parse = func(*rows.Row, *item, *scratch) error { panic("in parse") }
	var out strings.Builder
	summary, err := stream(t.Context(), t, c, strings.NewReader(strings.Repeat("a\n", count)), &out)
	require.NoError(t, err)
	assert.Equal(t, count, summary.Failed)
	assert.Equal(t, count, strings.Count(out.String(), "in parse"))
}

func TestRowsBeforeAnInputErrorAreAnswered(t *testing.T) {
	const count = 5 * firstBlockRows
	broken := errors.New("broken")
	var out strings.Builder
	in := io.MultiReader(strings.NewReader(strings.Repeat("a\n", count)), iotest.ErrReader(broken))
	summary, err := stream(t.Context(), t, echo(), in, &out)
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, Summary{Rows: count, Read: count}, summary)
	assert.Equal(t, strings.Repeat(`{"echo":"61"}`+"\n", count), out.String())
}

func TestCancellingDoesNotWaitForInput(t *testing.T) {
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	reader, err := rows.NewReader(oneLineThen(silent(t)), true, rows.Columns{})
	require.NoError(t, err)
	summary, err := echo().Stream(ctx, reader, io.Discard, func(Summary) { cancel(interrupted) })
	assert.ErrorIs(t, err, interrupted)
	assert.Equal(t, 1, summary.Rows)
}
