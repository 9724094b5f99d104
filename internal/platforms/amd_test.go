package platforms

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

// chips are one of RDNA 2 and one of RDNA 3, by their names in Mesa.
var chips = []string{"navi21", "navi31"}

// radeon is their wide target. Each child checks that against its adapter.
var radeon = engine.TargetOf(gpu.Info{Name: "RADV", Subgroups: true, Float64: true}, true)

// chipVariable makes the test binary a child that compiles its standard input for that chip.
// Mesa's stand-in for a card must be preloaded, and the driver prints from C, so it takes a process.
const chipVariable = "PKGPU_COMPILE_FOR"

func TestMain(m *testing.M) {
	chip := os.Getenv(chipVariable)
	if chip == "" {
		os.Exit(m.Run())
	}
	if err := compileInput(chip); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func compileInput(chip string) error {
	source, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	dev, info, err := native.Choice{Hardware: true, Name: chip}.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	if target := engine.TargetOf(info, true); target != radeon {
		return fmt.Errorf("%s has the target %+v", info.Name, target)
	}
	_, err = dev.Compile(string(source))
	return err
}

// counts is what the compiler says of a kernel.
type counts struct {
	registers int // vector registers
	spills    int // registers of either kind
	scratch   int // bytes of private memory, for a subgroup
	// cost is the compiler's estimate of a subgroup's cycles, in which a loop has a fixed weight.
	cost int
	// short multiplies have factors of 16 or 24 bits, and run at the full rate. Long ones have
	// factors of 32 bits, and run at a quarter of it.
	short, long int
}

var (
	shortMultiply = regexp.MustCompile(`(?m)^\s*v_m(ul|ad)_[iu]32_[iu](16|24)`)
	longMultiply  = regexp.MustCompile(`(?m)^\s*v_(mul_(lo|hi)_[iu]32|mad_[iu]64_[iu]32)[ _]`)
)

func compileForAMD(t *testing.T, chip, source string) counts {
	shim := installed(t, "mesa/lib/libamdgpu_noop_drm_shim.so")
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Stdin = strings.NewReader(source)
	child.Env = append(os.Environ(), chipVariable+"="+chip, "AMDGPU_GPU_ID="+chip, "RADV_DEBUG=shaderstats,asm,nocache",
		"LD_PRELOAD="+shim, "LD_LIBRARY_PATH="+filepath.Dir(shim), "VK_DRIVER_FILES="+installed(t, "mesa/radeon.json"))
	output, err := child.CombinedOutput()
	require.NoError(t, err, "on %s: %.2000s", chip, output)

	statistic := func(name string) int {
		found := regexp.MustCompile(`\n`+name+`: (\d+)\n`).FindAllSubmatch(output, -1)
		require.Len(t, found, 1, "the statistic %q", name)
		n, err := strconv.Atoi(string(found[0][1]))
		require.NoError(t, err)
		return n
	}
	return counts{
		registers: statistic("VGPRs"),
		spills:    statistic("Spilled VGPRs") + statistic("Spilled SGPRs"),
		scratch:   statistic("Scratch size"),
		cost:      statistic("Inverse Throughput"),
		short:     len(shortMultiply.FindAllIndex(output, -1)),
		long:      len(longMultiply.FindAllIndex(output, -1)),
	}
}

// leastShortShare returns the part of a portable kernel's multiply instructions that must be short.
// The long ones find each row's quotient, or take a curve's top limb, which has a sign. Where the
// other rows are a loop, and so are counted once, that is half of all.
func leastShortShare(k *kernel.Kernel) float64 {
	switch {
	case isOverCurveField(k) || k.Choices["method"] == "power/special": // which is P-224's
		return 0.45
	case k.File == "power/power" || k.File == "power/comb" || k.File == "power/fermat":
		return 0.75
	}
	return 0 // word loops, whose multiplies are mostly for addresses
}

func isOverCurveField(k *kernel.Kernel) bool {
	return strings.HasPrefix(k.File, "curve") && k.Generate != nil
}

func TestAMDCompilesTheDefaultKernels(t *testing.T) {
	installed(t, "mesa/radeon.json")
	portables, all := defaultKernels(t, portable), defaultKernels(t, radeon)
	all.add(portables.sorted()...)
	for _, k := range all.sorted() {
		t.Run(k.Name, func(t *testing.T) {
			t.Parallel()
			source := sourceOf(t, k)
			for _, chip := range chips {
				c := compileForAMD(t, chip, source)
				t.Logf("%s %s %+v", k.Name, chip, c)
				if isOverCurveField(k) {
					assert.Zero(t, c.spills, "spilled registers on %s", chip)
					assert.Zero(t, c.scratch, "private memory on %s", chip)
				}
				if portables[k.Name] != nil {
					assert.GreaterOrEqual(t, float64(c.short), leastShortShare(k)*float64(c.short+c.long), "short multiplies on %s", chip)
				}
			}
		})
	}
}

// The counts would be no check if the compiler's output were misread.
func TestAMDCountsShowLongMultipliesAndSpills(t *testing.T) {
	const frame = `@group(0) @binding(2) var<storage, read_write> memory: array<u32>;
		@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { %s }`
	var loads, stores string
	for j := range 300 { // more values than a thread has registers
		loads += fmt.Sprintf("let x%[1]d = memory[i + %[1]du];", j)
		stores += fmt.Sprintf("memory[x%d] = i;", j)
	}
	for _, chip := range chips {
		compile := func(body string) counts { return compileForAMD(t, chip, fmt.Sprintf(frame, body)) }
		plain, masked := compile("memory[i] *= memory[i + 64u];"), compile("memory[i] = (memory[i] & 0xffffu) * (memory[i + 64u] & 0xffffu);")
		assert.Equal(t, [2]int{0, 1}, [2]int{plain.short, plain.long}, chip)
		assert.Equal(t, [2]int{1, 0}, [2]int{masked.short, masked.long}, chip)
		assert.Positive(t, compile(loads+stores).spills, chip)
	}
}
