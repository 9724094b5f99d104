package platforms

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// fxcTimeout is several times what the slowest kernel takes.
const fxcTimeout = 30 * time.Minute

// compileWithFXC returns FXC's CPU seconds, or else its messages and an error.
func compileWithFXC(t *testing.T, source string) (seconds float64, messages string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), fxcTimeout)
	defer cancel()
	naga := exec.CommandContext(ctx, "node", "testdata/hlsl.mjs", installed(t, "naga/dist/node.js"))
	naga.Stdin, naga.Stderr = strings.NewReader(source), t.Output()
	hlsl, err := naga.Output()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "kernel.hlsl")
	require.NoError(t, os.WriteFile(path, hlsl, 0o600))

	const root = "Z:" // Wine's drive for the whole file system
	fxc := exec.CommandContext(ctx, "wine", installed(t, "fxc.exe"), root+installed(t, "fxc/microsoft.dll"), root+path)
	fxc.Stderr = t.Output()
	output, err := fxc.Output()
	if err != nil {
		return 0, string(output), err
	}
	first, rest, _ := strings.Cut(string(output), "\n")
	require.Contains(t, rest, "Microsoft (R) HLSL Shader Compiler", "Wine has a compiler of its own")
	seconds, err = strconv.ParseFloat(strings.TrimSpace(first), 64)
	return seconds, "", err
}

// wideFiles are the files that no portable kernel has.
var wideFiles = []string{"bench/columns_f64.wgsl", "bench/columns_u64.wgsl", "entry/lanes_subgroup.wgsl", "entry/no_own_cells.wgsl",
	"power/entries_packed.wgsl", "power/float_limbs.wgsl", "power/float_rounding.wgsl", "power/floats.wgsl", "power/parked.wgsl", "words/product_wide.wgsl"}

var fileHeading = regexp.MustCompile(`(?m)^// ---- wgsl/(.*)$`)

// sampleKernels returns, for every file, the shortest portable kernel that has it.
func sampleKernels(t *testing.T) kernelSet {
	candidates := defaultKernels(t, portable)
	candidates.addOperation(t, "p256-ecdh", portable, program.Jacobian)
	candidates.addPowers(t, modexp.Moduli{Bits: 256}, portable, program.CIOS)
	candidates.addPowers(t, modexp.Moduli{Bits: 2048}, portable, program.Serial)
	for _, shape := range append(wordbench.Multiplications(), wordbench.Rate(limb.U32), wordbench.Rate(limb.F32)) {
		kernels, err := engine.Kernels(shape, portable, program.Auto)
		require.NoError(t, err)
		candidates.add(kernels...)
	}
	sources, byLength := map[string]string{}, candidates.sorted()
	for name, k := range candidates {
		sources[name] = sourceOf(t, k)
	}
	slices.SortStableFunc(byLength, func(a, b *kernel.Kernel) int { return cmp.Compare(len(sources[a.Name]), len(sources[b.Name])) })

	uncovered, err := fs.Glob(os.DirFS(testenv.Path(t, "wgsl")), "*/*.wgsl")
	require.NoError(t, err)
	sample := kernelSet{}
	for _, k := range byLength {
		for _, heading := range fileHeading.FindAllStringSubmatch(sources[k.Name], -1) {
			if at := slices.Index(uncovered, heading[1]); at >= 0 {
				uncovered = slices.Delete(uncovered, at, at+1)
				sample.add(k)
			}
		}
	}
	require.Equal(t, wideFiles, uncovered, "a new file needs an operation in defaultKernels, or a candidate here")
	return sample
}

// With PKGPU_TEST_FULL this compiles every default kernel, and otherwise only a sample.
func TestFXCCompilesThePortableKernels(t *testing.T) {
	installed(t, "fxc.exe")
	kernels := sampleKernels(t)
	if os.Getenv("PKGPU_TEST_FULL") != "" {
		kernels.add(defaultKernels(t, portable).sorted()...)
	}
	for _, k := range kernels.sorted() {
		t.Run(k.Name, func(t *testing.T) {
			t.Parallel()
			seconds, messages, err := compileWithFXC(t, sourceOf(t, k))
			require.NoError(t, err, messages)
			t.Logf("%s took %.1f s", k.Name, seconds)
		})
	}
}

func TestFXCRefusesAComponentAtARunTimeIndex(t *testing.T) {
	_, messages, err := compileWithFXC(t, `
		@group(0) @binding(0) var<storage, read_write> words: array<u32>;
		var<private> cells: array<vec4<u32>, 2>;
		@compute @workgroup_size(1) fn main() {
			cells[words[0]][words[1]] = 1u;
			words[0] = cells[words[2]].x;
		}`)
	require.Error(t, err)
	assert.Contains(t, messages, "error X3500")
}
