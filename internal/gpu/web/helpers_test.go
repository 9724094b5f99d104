//go:build js

package web_test

import (
	"context"
	"fmt"
	"math/big"
	"strings"
	"syscall/js"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// These tests run under internal/testenv/wasmexec.

func eval(format string, args ...any) js.Value {
	return js.Global().Call("eval", fmt.Sprintf(format, args...))
}

// define gives a member, such as "navigator.gpu", the value of an expression until the test ends.
func define(t *testing.T, member, value string) {
	dot := strings.LastIndex(member, ".")
	restore := eval(`((owner, name, value) => {
		const old = Object.getOwnPropertyDescriptor(owner, name);
		Object.defineProperty(owner, name, {value, configurable: true, writable: true});
		return () => old ? Object.defineProperty(owner, name, old) : delete owner[name];
	})(%s, %q, %s)`, member[:dot], member[dot+1:], value)
	t.Cleanup(func() { restore.Invoke() })
}

// wrap gives a method another body, in which real() calls the old one.
func wrap(t *testing.T, method, body string) {
	define(t, method, fmt.Sprintf(`(old => function (...args) { const real = () => old.apply(this, args); %s })(%s)`, body, method))
}

func open(t *testing.T, o device.Options) *device.Device {
	dev, err := device.Open(t.Context(), &o)
	require.NoError(t, err)
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

// forced opens a device of the test's own, which never falls back.
func forced(t *testing.T) *device.Device {
	return open(t, device.Options{ID: testenv.Adapter(t).Info().ID})
}

// work is a batch modulo one number, and the operation of math/big that it must agree with.
type work struct {
	x, y, m, out *device.Batch
	operation    func(ctx context.Context, dev *device.Device, out, x, y, m *device.Batch) error
	want         func(x, y, m *big.Int) *big.Int
}

func newWork(t *testing.T, n, size int) *work {
	r := testenv.NewRandom(t)
	return &work{x: device.Wrap(r.Bytes(n*size), size), y: device.Wrap(r.Bytes(n*size), size), m: device.Repeat(r.Exact(8*size).Bytes(), n), out: new(device.Batch)}
}

func sums(t *testing.T, n int) *work {
	w := newWork(t, n, 16)
	w.operation, w.want = field.Add, func(x, y, m *big.Int) *big.Int { return x.Mod(x.Add(x, y), m) }
	return w
}

func powers(t *testing.T, n int) *work {
	w := newWork(t, n, 32)
	w.operation, w.want = field.Exp, func(x, y, m *big.Int) *big.Int { return x.Exp(x, y, m) }
	return w
}

func (w *work) run(ctx context.Context, dev *device.Device) error {
	return w.operation(ctx, dev, w.out, w.x, w.y, w.m)
}

func (w *work) check(t *testing.T) {
	t.Helper()
	require.Equal(t, w.x.Len(), w.out.Len())
	for i := range w.out.Len() {
		number := func(b *device.Batch) *big.Int { return new(big.Int).SetBytes(b.At(i)) }
		if w.want(number(w.x), number(w.y), number(w.m)).Cmp(number(w.out)) != 0 {
			t.Fatalf("item %d is wrong", i)
		}
	}
}

func (w *work) runAndCheck(t *testing.T, dev *device.Device) {
	t.Helper()
	require.NoError(t, w.run(t.Context(), dev))
	w.check(t)
}
