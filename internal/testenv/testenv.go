// Package testenv gives tests their devices, their seeded random numbers and their vectors.
//
//	PKGPU_TEST_DEVICE   a part of an adapter's name; the default is the best adapter there is
//	PKGPU_TEST_ARITH    portable or wide; the default is the adapter's best
//	PKGPU_TEST_ISOLATE  if set, the adapter is in a helper process
//	PKGPU_TEST_STRICT   if set, a missing adapter or library fails the test instead of skipping it
//	PKGPU_TEST_FULL     if set, software adapters run the long sweeps too, as a GPU does
//	PKGPU_TEST_SAMPLED  if set, a GPU samples them, as software adapters do
//	PKGPU_VECTORS       the folder of public vectors; the default is ../shared/vectors
package testenv

import (
	"context"
	"crypto/sha256"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
)

// Missing skips the test, or fails it where everything is promised to be there.
func Missing(t testing.TB, what any) {
	t.Helper()
	if os.Getenv("PKGPU_TEST_STRICT") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Tool returns the path of a program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("this test needs %s on PATH", name)
	}
	return path
}

// Isolated reports whether the adapter under test is in a helper process.
var Isolated = os.Getenv("PKGPU_TEST_ISOLATE") != ""

func init() {
	if Isolated {
		device.AllowIsolation() // here, so that no package needs a TestMain
	}
}

var adapter = sync.OnceValues(func() (*device.Device, error) {
	o := device.Options{Name: os.Getenv("PKGPU_TEST_DEVICE"), Arithmetic: device.Arithmetic(os.Getenv("PKGPU_TEST_ARITH")),
		Isolate: Isolated, NoStoredTimings: true}
	if o.Name != "" {
		return device.Open(context.Background(), &o)
	}
	o.Kind = device.Hardware
	if dev, err := device.Open(context.Background(), &o); err == nil {
		return dev, nil
	}
	o.Kind = device.Software
	return device.Open(context.Background(), &o)
})

// Adapter returns the process's one device on the adapter under test. It never falls back.
func Adapter(t testing.TB) *device.Device {
	t.Helper()
	dev, err := adapter()
	if err != nil {
		Missing(t, err.Error()+" (`make test` installs all that the tests need)")
	}
	return dev
}

// CPU returns a CPU device.
func CPU(t testing.TB) *device.Device {
	dev, err := device.Open(t.Context(), &device.Options{Kind: device.CPU})
	require.NoError(t, err)
	return dev
}

// Each runs f on the CPU device, and then on the adapter with each method.
func Each(t *testing.T, methods []string, f func(t *testing.T, dev *device.Device)) {
	t.Run("cpu", func(t *testing.T) { f(t, CPU(t)) })
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			dev, err := Adapter(t).WithMethod(method)
			require.NoError(t, err)
			f(t, dev)
			stats := dev.Stats()
			require.Zero(t, stats.CPUDevice+stats.CPUSmall+stats.CPUCompiling+stats.CPUFault, "a forced device used the CPU")
		})
	}
}

// Auto is the list of methods for tests that need only the default.
var Auto = []string{"auto"}

// Full reports whether dev is fast enough for long sweeps, or they were asked for.
func Full(dev *device.Device) bool {
	if os.Getenv("PKGPU_TEST_SAMPLED") != "" {
		return false
	}
	return dev.Info().Kind != device.Software || os.Getenv("PKGPU_TEST_FULL") != ""
}

// IsSwiftShader reports whether dev is the adapter that compiles most slowly.
func IsSwiftShader(dev *device.Device) bool {
	return strings.Contains(strings.ToLower(dev.Info().Name), "swiftshader")
}

// Sample returns all of the cases if Full, and otherwise about n of them, evenly spread.
func Sample[T any](dev *device.Device, n int, cases []T) (sample []T) {
	if Full(dev) || len(cases) <= n {
		return cases
	}
	for i := range n {
		sample = append(sample, cases[i*(len(cases)-1)/max(n-1, 1)])
	}
	return sample
}

// Random is a source of numbers that depends only on the test's name.
type Random struct{ *rand.ChaCha8 }

// NewRandom returns the test's source.
func NewRandom(t testing.TB) Random { return Random{rand.NewChaCha8(sha256.Sum256([]byte(t.Name())))} }

// Bytes returns n bytes.
func (r Random) Bytes(n int) []byte {
	out := make([]byte, n)
	_, _ = r.Read(out)
	return out
}

// Exact returns an odd number of exactly the given bits.
func (r Random) Exact(bits int) *big.Int {
	x := new(big.Int).SetBytes(r.Bytes((bits + 7) / 8))
	return x.Rsh(x, uint(-bits&7)).SetBit(x, bits-1, 1).SetBit(x, 0, 1)
}

// Runs returns a number of up to the given bits that is made of long runs of ones and zeros.
func (r Random) Runs(bits int) *big.Int {
	x := new(big.Int)
	for i, bit := 0, uint(r.Uint64()&1); i < bits; bit ^= 1 {
		for end := min(bits, i+1+int(r.Uint64()%96)); i < end; i++ {
			x.SetBit(x, i, bit)
		}
	}
	return x
}

// Int returns x + offset.
func Int(x *big.Int, offset int64) *big.Int { return new(big.Int).Add(x, big.NewInt(offset)) }

// Power returns 2^bits + offset.
func Power(bits int, offset int64) *big.Int {
	return Int(new(big.Int).Lsh(big.NewInt(1), uint(bits)), offset)
}

// Batch returns a batch of the items.
func Batch(items ...[]byte) *device.Batch {
	b := new(device.Batch)
	for _, item := range items {
		b.Append(item)
	}
	return b
}

// Path returns a path below the module's root.
func Path(t testing.TB, elements ...string) string {
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(append([]string{dir}, elements...)...)
}
