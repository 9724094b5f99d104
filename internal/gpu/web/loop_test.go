//go:build js

package web_test

import (
	"context"
	"crypto"
	"crypto/rand"
	stdrsa "crypto/rsa"
	"strings"
	"syscall/js"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/curve"
	"github.com/pkgpu/pkgpu/curve/x25519"
	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/testenv"
	"github.com/pkgpu/pkgpu/rsa"
)

// expectTurns checks that a timer fires several times during work on n items. A quick machine is given more items.
func expectTurns(t *testing.T, work func(n int)) {
	const several, mostItems = 6, 64_000
	turns := 0
	for n := 1000; turns < several && n <= mostItems; n *= 4 {
		stop := eval(`(() => {
			let turns = 0;
			const timer = setInterval(() => turns++);
			return () => { clearInterval(timer); return turns; };
		})()`)
		work(n)
		turns = stop.Invoke().Int()
	}
	assert.GreaterOrEqual(t, turns, several)
}

func TestTheEventLoopRunsDuringACall(t *testing.T) {
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		expectTurns(t, func(n int) { powers(t, n).runAndCheck(t, dev) })
	})
}

func TestTheEventLoopRunsBetweenSmallCalls(t *testing.T) {
	dev, w := testenv.CPU(t), powers(t, 1)
	expectTurns(t, func(n int) {
		for range n {
			require.NoError(t, w.run(t.Context(), dev))
		}
	})
}

func TestAnEventCancelsACall(t *testing.T) {
	testenv.Each(t, testenv.Auto, func(t *testing.T, dev *device.Device) {
		ctx, cancel := context.WithCancel(t.Context())
		click := js.FuncOf(func(js.Value, []js.Value) any { cancel(); return nil })
		defer click.Release()
		w := powers(t, 100_000)
		js.Global().Call("setTimeout", click, 200)
		assert.ErrorIs(t, w.run(ctx, dev), context.Canceled)
		powers(t, 3).runAndCheck(t, dev)
	})
}

// crossings counts Go's calls of the imports with some prefixes during f.
func crossings(f func(), prefixes ...string) int {
	count := func() int {
		return eval(`Object.entries(crossings).filter(([name]) => /^(%s)/.test(name)).reduce((sum, [, n]) => sum + n, 0)`, strings.Join(prefixes, "|")).Int()
	}
	before := count()
	f()
	return count() - before
}

func TestCrossingsGoByTheChunkAndNotByTheItem(t *testing.T) {
	const items = 200_000
	dev, w := testenv.Adapter(t), sums(t, items)
	w.runAndCheck(t, dev)
	// Each timer that ends a pause crosses too, so with quick ones the count would follow the machine's speed.
	wrap(t, "globalThis.setTimeout", "args[1] = Math.max(args[1], 250); return real()")
	all := crossings(func() { require.NoError(t, w.run(t.Context(), dev)) }, "")
	t.Logf("%d crossings for %d items", all, items)
	assert.Positive(t, all)
	assert.Less(t, all, items/4)
}

// Randomness is the one thing that a scheme takes from JavaScript. The CPU draws it as the GPU's path does.
func TestNoSchemeDrawsRandomnessForEachItem(t *testing.T) {
	const items = 100
	ctx, dev, digests := t.Context(), testenv.CPU(t), catalog.RandomBatch(items, 20)
	private, err := catalog.RSAKey(1024)
	require.NoError(t, err)
	key, err := rsa.NewKey(dev, private)
	require.NoError(t, err)
	public, oaep := []*stdrsa.PublicKey{&private.PublicKey}, &stdrsa.OAEPOptions{Hash: crypto.SHA256}
	a, b := new(device.Batch), new(device.Batch)
	draws := func(run func() error) int {
		return crossings(func() { require.NoError(t, run()) }, "runtime.getRandomData")
	}

	assert.Equal(t, 1, draws(func() error { _, err := rand.Read(make([]byte, 1)); return err }), "the control")
	const few = items / 10
	assert.Less(t, draws(func() error { return rsa.Encrypt(ctx, dev, public, a, digests, oaep) }), few, "OAEP's seeds")
	assert.Less(t, draws(func() error { return key.DecryptOAEP(ctx, b, a, oaep) }), few, "blinding")
	assert.Less(t, draws(func() error { return key.SignBatch(ctx, a, digests, &stdrsa.PSSOptions{Hash: crypto.SHA1}) }), few, "PSS's salts")
	assert.Less(t, draws(func() error { return curve.P224().GenerateKeys(ctx, dev, a, b, items) }), few, "scalars")
	assert.Less(t, draws(func() error { return curve.P224().Sign(ctx, dev, b, a, digests, crypto.SHA1) }), few, "nonces")
	assert.Less(t, draws(func() error { return x25519.GenerateKeys(ctx, dev, a, b, items) }), few, "keys of any bytes")
	assert.Less(t, draws(func() error {
		_, err := field.IsPrime(ctx, dev, device.Repeat(testenv.Power(127, -1).Bytes(), items))
		return err
	}), few, "bases")
}
