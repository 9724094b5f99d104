package catalog_test

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/arith/limb"
	"github.com/pkgpu/pkgpu/internal/arith/modexp"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/cli/wordbench"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// kernelsOf returns every kernel of a target, by name.
func kernelsOf(t testing.TB, target program.Target) map[string]*kernel.Kernel {
	kernels := map[string]*kernel.Kernel{}
	for _, k := range kernelsWithRepeats(t, target) {
		kernels[k.Name] = k
	}
	return kernels
}

// kernelsWithRepeats returns every kernel of a target, once for each use.
func kernelsWithRepeats(t testing.TB, target program.Target) (kernels []*kernel.Kernel) {
	add := func(list []*kernel.Kernel, err error) {
		require.NoError(t, err)
		kernels = append(kernels, list...)
	}
	cases := append(catalog.Cases(device.Software), catalog.Case{Op: "modexp-8", Method: program.Cooperative})
	for _, curve := range []string{"p256", "p384", "p521", "secp256k1"} {
		for _, method := range program.CurveMethods {
			cases = append(cases, catalog.Case{Op: curve + "-verify-compressed", Method: method})
		}
	}
	for _, c := range cases {
		op, err := catalog.Parse(c.Op)
		require.NoError(t, err)
		add(op.Kernels(t.Context(), target, c.Method))
	}
	for _, k := range append(wordbench.Multiplications(), wordbench.Rate(limb.U32)) {
		add(engine.Kernels(k, target, program.Auto))
	}
	classes := []modexp.Moduli{{Bits: modexp.P224Bits}}
	for size := 1; 8*size <= modexp.MaxBits; size = modexp.Class(size)/8 + 1 {
		classes = append(classes, modexp.Moduli{Bits: modexp.Class(size)}, modexp.Moduli{Bits: modexp.Class(size), Shared: true})
	}
	for _, moduli := range classes {
		for _, method := range program.ExpMethods {
			variants, _ := moduli.Variants(target, method)
			for _, v := range variants {
				kernels = append(kernels, v.Plan.(*modexp.Multiplier).Kernels()...)
			}
		}
	}
	return kernels
}

// allSources returns every kernel of an arithmetic, as a GPU and as a software adapter gets it.
// Generating one also checks its bounds.
func allSources(t *testing.T, wide bool) map[string]string {
	sources := map[string]string{}
	for _, software := range []bool{false, true} {
		for name, k := range kernelsOf(t, program.Target{Wide: wide, Subgroups: wide, Float64: wide, Subnormals: !software, Software: software}) {
			source, err := k.Source()
			require.NoError(t, err)
			sources[source] = name
		}
	}
	return sources
}

// BenchmarkCompile compiles every kernel for the adapter under test, one on each core, and logs
// the slowest. Turn the driver's own cache off first.
func BenchmarkCompile(b *testing.B) {
	e := call.Handle(testenv.Adapter(b)).Engine().Link()
	kernels := slices.Collect(maps.Values(kernelsOf(b, e.Target)))
	type timing struct {
		name string
		took time.Duration
	}
	timings := make([]timing, len(kernels))
	for b.Loop() {
		parallel.Each(len(kernels), 1, func(i int) {
			start := time.Now()
			source, err := kernels[i].Source()
			if err == nil {
				_, err = e.GPU.Compile(source)
			}
			timings[i] = timing{name: kernels[i].Name, took: time.Since(start)}
			assert.NoError(b, err, kernels[i].Name)
		})
	}
	slices.SortFunc(timings, func(x, y timing) int { return cmp.Compare(y.took, x.took) })
	for _, slow := range timings[:5] {
		b.Log(slow.took.Round(10*time.Millisecond), slow.name)
	}
	b.ReportMetric(float64(len(timings)), "kernels")
	b.ReportMetric(timings[0].took.Seconds(), "slowest-s")
}

func onlyOnce(t *testing.T) {
	if os.Getenv("PKGPU_TEST_ARITH") == "portable" {
		t.Skip("this test uses no adapter, so `make test` runs it only in its wide pass")
	}
}

// An adapter's pipelines are kept by name, and under `auto` a wide adapter runs portable variants
// too. If two kernels shared a name, whichever came first would run for both.
func TestKernelsWithOneNameHaveOneSource(t *testing.T) {
	onlyOnce(t)
	for _, adapter := range []gpu.Info{
		{Subgroups: true, Float64: true},
		{},
		{Subgroups: true, Float64: true, Software: true},
	} {
		sources, seen, inBoth := map[string]string{}, map[*kernel.Kernel]bool{}, 0
		for _, wide := range []bool{true, false} {
			earlier := maps.Clone(sources)
			for _, k := range kernelsWithRepeats(t, engine.TargetOf(adapter, wide)) {
				if _, shared := earlier[k.Name]; shared {
					inBoth++
				}
				if seen[k] {
					continue
				}
				source, err := k.Source()
				require.NoError(t, err)
				first, known := sources[k.Name]
				assert.True(t, !known || first == source, "%s has two sources on %+v", k.Name, adapter)
				sources[k.Name], seen[k] = source, true
			}
		}
		assert.Positive(t, inBoth, "the arithmetics share kernels, such as load")
	}
}

// wgpu keeps the last iteration's value in a variable that has no initialiser, and refuses one
// that is named like a type.
func TestEveryVariableSuitsWgpu(t *testing.T) {
	onlyOnce(t)
	bare := regexp.MustCompile(`\bvar +\w+ *(:[^=;]*)?;`)
	shadowing := regexp.MustCompile(`\b(var|let) [fiu](16|32|64)\b`)
	require.Regexp(t, bare, "var t: array<u32, 4>;")
	for _, wide := range []bool{false, true} {
		for source, name := range allSources(t, wide) {
			assert.Empty(t, bare.FindString(source), name)
			assert.Empty(t, shadowing.FindString(source), name)
		}
	}
}

var (
	function = regexp.MustCompile(`(?m)^fn (\w+)\((.*}$|(?s:.*?)^})`) // of one line, or of several
	comment  = regexp.MustCompile(`//.*`)
	calls    = regexp.MustCompile(`(\w+)\(`)
)

// inlinedStatements counts a kernel's statements once every call is inlined, as drivers do.
func inlinedStatements(source string) int {
	bodies, sizes := map[string]string{}, map[string]int{}
	for _, match := range function.FindAllStringSubmatch(comment.ReplaceAllString(source, ""), -1) {
		bodies[match[1]] = match[2]
	}
	var size func(name string) int
	size = func(name string) int {
		if _, known := sizes[name]; !known {
			sizes[name] = strings.Count(bodies[name], ";")
			for _, callee := range calls.FindAllStringSubmatch(bodies[name], -1) {
				sizes[name] += size(callee[1])
			}
		}
		return sizes[name]
	}
	return size("main")
}

// At about 50,000 statements NVIDIA's compiler gives up, and SwiftShader's crashes.
func TestKernelsStaySmallEnoughToCompile(t *testing.T) {
	onlyOnce(t)
	require.Equal(t, 3+2*3+1, inlinedStatements("fn g() { e; }\nfn f() {\n a; b; c; // d;\n}\nfn main() {\n f(); f(); g();\n}"))
	for _, wide := range []bool{false, true} {
		for source, name := range allSources(t, wide) {
			assert.Less(t, inlinedStatements(source), 16_000, name)
		}
	}
}

const page = `<script type="module">
const problems = {};
try {
	const device = await (await navigator.gpu.requestAdapter()).requestDevice();
	for (const [code, name] of Object.entries(await (await fetch("sources")).json())) {
		const {messages} = await device.createShaderModule({code}).getCompilationInfo();
		for (const m of messages.filter(m => m.type != "info")) problems[name] = m.lineNum + ": " + m.message;
	}
} catch (e) { problems.page = String(e); }
fetch("report", {method: "POST", body: JSON.stringify(problems)});
</script>`

// Chromium's compiler is stricter than wgpu's: it refuses aliased pointers, barriers in
// non-uniform control flow, and anything beyond core WGSL.
func TestChromiumAcceptsEveryPortableKernel(t *testing.T) {
	onlyOnce(t)
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		require.Empty(t, os.Getenv("CI"), "CI must have chromium")
		t.Skip("this test needs chromium on PATH")
	}
	sources, report := allSources(t, false), make(chan []byte, 1)
	sources["@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { if i == 0u { workgroupBarrier(); } }"] = "control"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/sources":
			_ = json.NewEncoder(w).Encode(sources)
		case "/report":
			body, _ := io.ReadAll(r.Body)
			report <- body
		default:
			_, _ = io.WriteString(w, page)
		}
	}))
	defer server.Close()

	profile, err := os.MkdirTemp("", "pkgpu-chromium")
	require.NoError(t, err)
	defer func() { _ = os.RemoveAll(profile) }() // its helper processes may still be writing
	args := []string{"--headless", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--disable-gpu-watchdog", "--user-data-dir=" + profile,
		"--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	browser := exec.CommandContext(ctx, chromium, append(args, server.URL)...)
	require.NoError(t, browser.Start())
	defer func() { cancel(); _ = browser.Wait() }()

	var problems map[string]string
	select {
	case body := <-report:
		require.NoError(t, json.Unmarshal(body, &problems))
	case <-ctx.Done():
		t.Fatal("chromium did not answer")
	}
	assert.Contains(t, problems["control"], "uniform control flow")
	delete(problems, "control")
	assert.Empty(t, problems)
	t.Log(len(sources)-1, "kernels")
}
