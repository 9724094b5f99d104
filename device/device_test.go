package device_test

import (
	"context"
	"crypto"
	"errors"
	"fmt"
	"math/big"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

func TestBatch(t *testing.T) {
	var b device.Batch
	items := []string{"ab", "cd", "", "efg", "hi"}
	for n, item := range items {
		b.Append([]byte(item))
		for i := range n + 1 {
			assert.Equal(t, items[i], string(b.At(i)))
		}
	}
	assert.Equal(t, "abcdefghi", string(b.Bytes()))
	b.Reset()
	assert.Zero(t, b.Len())

	repeated := device.Repeat([]byte("x"), 2)
	repeated.Append([]byte("yz"))
	assert.Equal(t, "xxyz", string(repeated.Bytes()))
}

func TestWrappedMemoryIsNeverWritten(t *testing.T) {
	data := []byte{1, 2, 3, 4}
	device.Wrap(data[:2], 1).Append([]byte{9})
	out := device.Wrap(data, 2)
	require.NoError(t, field.Add(t.Context(), testenv.CPU(t), out, out, out, device.Repeat([]byte{0xff, 0xff}, 2)))
	assert.Equal(t, []byte{2, 4, 6, 8}, out.Bytes())
	assert.Equal(t, []byte{1, 2, 3, 4}, data)
}

func TestItemErr(t *testing.T) {
	cause := errors.New("cause")
	err := fmt.Errorf("wrapped: %w", &device.BatchError{Items: []device.ItemError{{Index: 2, Err: cause}}})
	assert.NoError(t, device.ItemErr(err, 1))
	assert.Equal(t, cause, device.ItemErr(err, 2))
	assert.ErrorIs(t, err, cause)
	assert.Equal(t, context.Canceled, device.ItemErr(context.Canceled, 1))
}

func TestItemErrFailsClosed(t *testing.T) {
	failing := func(moduli ...[]byte) error {
		x := device.Repeat([]byte{1}, len(moduli))
		return field.Add(t.Context(), testenv.CPU(t), testenv.Batch(), x, x, testenv.Batch(moduli...))
	}
	good := []byte{7}
	second, first, other := failing(good, nil, good), failing(nil, good, good, good), errors.New("other")
	for name, c := range map[string]struct {
		err     error
		passing []int
	}{
		"alone":               {second, []int{0, 2}},
		"wrapped":             {fmt.Errorf("wrapped: %w", second), []int{0, 2}},
		"joined with nothing": {errors.Join(second), []int{0, 2}},
		"joined with a list":  {errors.Join(second, first), []int{2}},
		"joined before":       {errors.Join(second, other), nil},
		"joined after":        {errors.Join(other, second), nil},
		"joined by Errorf":    {fmt.Errorf("%w, and %w", second, other), nil},
		"joined and wrapped":  {fmt.Errorf("wrapped: %w", errors.Join(second, other)), nil},
		"a nil list":          {(*device.BatchError)(nil), nil},
		"no cause":            {&device.BatchError{Items: []device.ItemError{{Index: 0}}}, []int{1, 2, 3, 4}},
		"nil":                 {nil, []int{0, 1, 2, 3, 4}},
	} {
		var passing []int
		for i := -1; i < 5; i++ {
			if device.ItemErr(c.err, i) == nil {
				passing = append(passing, i)
			}
		}
		assert.Equal(t, c.passing, passing, name)
	}
}

func TestOpenRefusesBadOptions(t *testing.T) {
	for cause, o := range map[string]device.Options{
		"unknown kind": {Kind: "tpu"}, "unknown arithmetic": {Arithmetic: "narrow"}, "unknown method": {Method: "rns-shenoy-mrs"},
		"memory limit": {MemoryLimit: 1000}, "has no choice": {Kind: device.CPU, Method: "rns"},
	} {
		_, err := device.Open(t.Context(), &o)
		assert.ErrorContains(t, err, cause)
	}
}

func TestOnlyAutoFallsBackWithoutTheLibrary(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.so")
	dev, err := device.Open(t.Context(), &device.Options{LibraryPath: missing})
	require.NoError(t, err)
	assert.Equal(t, device.CPU, dev.Info().Kind)
	assert.Contains(t, dev.Info().Reason, missing)
	_, err = device.List(t.Context(), &device.Options{LibraryPath: missing})
	assert.ErrorIs(t, err, device.ErrNoLibrary)
	for _, o := range []device.Options{{Kind: device.Hardware}, {Kind: device.Software}, {Name: "any"}, {Method: "rns"}, {Arithmetic: device.Wide}} {
		o.LibraryPath = missing
		_, err := device.Open(t.Context(), &o)
		assert.ErrorIs(t, err, device.ErrNoLibrary)
		assert.NotContains(t, err.Error(), "demo")
	}
}

func TestAdapterChoice(t *testing.T) {
	tested := testenv.Adapter(t).Info()
	list, err := device.List(t.Context(), nil)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(list), tested.Name)
	dev, err := device.Open(t.Context(), nil)
	require.NoError(t, err)
	assert.NotEqual(t, device.Software, dev.Info().Kind)
	assert.NoError(t, dev.Close())
	_, err = device.Open(t.Context(), &device.Options{Name: "no such card"})
	assert.ErrorContains(t, err, tested.Name)
	assert.ErrorIs(t, err, device.ErrNoAdapter)
}

// A driver that cuts loops short must give the right result or say why not. `make test` also
// runs this on the system's own lavapipe, if it has an old one.
func TestLongLoopsAreRightOrRefused(t *testing.T) {
	dev, r := testenv.Adapter(t), testenv.NewRandom(t)
	for _, bits := range []int{1024, 8192} {
		x, e, m, out := r.Exact(bits), r.Exact(1<<20/bits), r.Exact(bits), testenv.Batch()
		err := field.Exp(t.Context(), dev, out, testenv.Batch(x.Bytes()), testenv.Batch(e.Bytes()), testenv.Batch(m.Bytes()))
		t.Logf("%s, %d bits: %v", dev.Info().Driver, bits, err)
		if bits > 1024 && err != nil {
			assert.ErrorContains(t, err, "this old lavapipe")
		} else {
			require.NoError(t, err)
			assert.Equal(t, new(big.Int).Exp(x, e, m), new(big.Int).SetBytes(out.At(0)))
		}
	}
}

// Programs may build a BatchError with no member names, and compare one with a call's.
func TestABatchErrorIsJustItsItems(t *testing.T) {
	err := field.Inverse(t.Context(), testenv.CPU(t), testenv.Batch(), testenv.Batch([]byte{2}, []byte{3}), device.Repeat([]byte{9}, 2))
	want := device.BatchError(struct{ Items []device.ItemError }{[]device.ItemError{{Index: 1, Err: field.ErrNoInverse}}})
	assert.Equal(t, &want, err)
	assert.ErrorContains(t, device.ItemErr(err, 2), "no item 2 in a batch of 2")
}

// errgroup cancels a call with the error of another, which lists that one's items.
func TestAnotherCallsFailuresAreNoVerdicts(t *testing.T) {
	const n = 64
	dev, c, opts := testenv.CPU(t), curve.P256(), &curve.Options{Hash: crypto.SHA256, Deterministic: true}
	keys, digests := device.Repeat([]byte{5}, n), device.Repeat(make([]byte, 32), n)
	public, sigs := testenv.Batch(), testenv.Batch()
	require.NoError(t, c.PublicKeys(t.Context(), dev, public, keys))
	sibling := c.Verify(t.Context(), dev, testenv.Batch(public.At(0)), testenv.Batch(digests.At(0)), testenv.Batch(nil), nil)
	require.ErrorIs(t, sibling, curve.ErrSignature)

	requireCancelled := func(err error) {
		require.ErrorIs(t, err, context.Canceled)
		require.NotErrorAs(t, err, new(*device.BatchError))
		require.NotErrorIs(t, err, curve.ErrSignature)
		require.Equal(t, err, device.ItemErr(err, n-1))
	}
	for _, cause := range []error{sibling, fmt.Errorf("wrapped: %w", sibling), &device.BatchError{}, device.ItemErr(sibling, 0)} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		requireCancelled(device.Hash(ctx, sigs, crypto.SHA256, n, digests.At))
		requireCancelled(c.Verify(ctx, dev, public, digests, device.Repeat(nil, n), nil))

		// Once the signatures are made, and before they are verified.
		ctx, cancel = context.WithCancelCause(t.Context())
		before := dev.Stats().CPUDevice
		watched := &watchedContext{ctx, func() {
			if dev.Stats().CPUDevice >= before+2*n { // the signatures, and their public keys
				cancel(cause)
			}
		}}
		requireCancelled(c.Sign(watched, dev, sigs, keys, digests, opts))
		require.Zero(t, sigs.Len())
		cancel(nil)
	}
}

// watchedContext calls a function whenever it is asked for its state.
type watchedContext struct {
	context.Context
	asked func()
}

func (c *watchedContext) Err() error {
	c.asked()
	return c.Context.Err()
}

func (c *watchedContext) Value(key any) any {
	c.asked()
	return c.Context.Value(key)
}

func TestRenumberedItemsKeepTheirVerdicts(t *testing.T) {
	err := field.Inverse(t.Context(), testenv.CPU(t), testenv.Batch(), testenv.Batch([]byte{2}, []byte{3}), device.Repeat([]byte{9}, 2))
	list, _ := errors.AsType[*device.BatchError](err)
	list.Items[0].Index += 100
	assert.NoError(t, device.ItemErr(err, 100))
	assert.Equal(t, field.ErrNoInverse, device.ItemErr(err, 101))
}
