package platforms

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/ec"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// portable is the same for every GPU.
var portable = engine.TargetOf(gpu.Info{}, false)

// installed returns the path of a file that .ci/compilers has installed.
func installed(t *testing.T, name string) string {
	folder := os.Getenv("PKGPU_COMPILERS")
	if folder == "" {
		t.Skip(".ci/compilers installs what this test needs, and runs it")
	}
	path := filepath.Join(folder, name)
	require.FileExists(t, path)
	return path
}

// kernelSet holds kernels by name.
type kernelSet map[string]*kernel.Kernel

func (s kernelSet) add(kernels ...*kernel.Kernel) {
	for _, k := range kernels {
		s[k.Name] = k
	}
}

func (s kernelSet) addOperation(t *testing.T, name string, target program.Target, method string) {
	op, err := catalog.Parse(name)
	require.NoError(t, err)
	kernels, err := op.Kernels(t.Context(), target, method)
	require.NoError(t, err)
	s.add(kernels...)
}

func (s kernelSet) addPowers(t *testing.T, moduli modexp.Moduli, target program.Target, method string) {
	variants, err := moduli.Variants(target, method)
	require.NoError(t, err)
	for _, v := range variants {
		multiplier := v.Plan.(*modexp.Multiplier)
		s.add(multiplier.Kernel())
		if moduli.Bits == 2048 || os.Getenv("PKGPU_TEST_FULL") != "" { // its other loops have the same products
			s.add(multiplier.Kernels()...)
		}
	}
}

func (s kernelSet) sorted() []*kernel.Kernel {
	return slices.SortedFunc(maps.Values(s), func(a, b *kernel.Kernel) int { return strings.Compare(a.Name, b.Name) })
}

// defaultOperations have between them the kernels of all but ECDH, ECDSA and the hashes other than SHA-256.
var defaultOperations = []string{"modadd-256", "modmul-256", "modinv-256-even", "modexp-256-each-even", "modexp-256-base",
	"rsa-1024-sign", "rsa-1024-verify", "rsa-1024-decrypt", "rsa-1024-verify-pss", "dsa-1024-sign", "dsa-1024-verify", "prime-256-test",
	"secp256k1-recover", "secp256k1-sign-recoverable", "secp256k1-schnorr-sign", "secp256k1-schnorr-verify",
	"x25519-ecdh", "x25519-pubkey", "ed25519-sign-each", "ed25519-verify", "ed25519-verify-zip215"}

// defaultKernels returns every kernel that the method `auto` can choose on a target.
func defaultKernels(t *testing.T, target program.Target) kernelSet {
	operations := slices.Clone(defaultOperations)
	for _, curve := range ec.All {
		for _, operation := range []string{"pubkey", "ecdh", "sign", "sign-deterministic", "verify", "verify-compressed"} {
			operations = append(operations, curve().ShortName()+"-"+operation)
		}
	}
	for _, hash := range []string{"-sha224", "-sha384", "-sha512"} {
		operations = append(operations, "rsa-1024-verify-pss-auto"+hash, "p256-sign-deterministic"+hash)
	}
	kernels := kernelSet{}
	for _, name := range operations {
		kernels.addOperation(t, name, target, program.Auto)
	}
	// Of the other schemes' kernels, only the exponentiation depends on the size.
	kernels.addPowers(t, modexp.Moduli{Bits: modexp.P224Bits}, target, program.Auto)
	for size := 1; 8*size <= modexp.MaxBits; size = modexp.Class(size)/8 + 1 {
		for _, shared := range []bool{false, true} {
			kernels.addPowers(t, modexp.Moduli{Bits: modexp.Class(size), Shared: shared}, target, program.Auto)
		}
	}
	return kernels
}

func sourceOf(t *testing.T, k *kernel.Kernel) string {
	source, err := k.Source()
	require.NoError(t, err)
	return source
}
