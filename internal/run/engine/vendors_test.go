package engine_test

// What WGSL allows and other vendors' drivers may do, imitated by rewriting kernels.

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// rewrite is pairs of an old and a new text, and code to add, for the kernels that include a file
// whose path begins with `file`.
type rewrite struct {
	file  string
	pairs []string
	added string
}

func (r rewrite) suits(source string) bool {
	return strings.Contains(source, "// ---- wgsl/"+r.file)
}

func (r rewrite) apply(t *testing.T, source string) string {
	if !r.suits(source) {
		return source
	}
	for pair := range slices.Chunk(r.pairs, 2) {
		assert.Contains(t, source, pair[0])
	}
	return strings.NewReplacer(r.pairs...).Replace(source) + r.added
}

// always imitates a driver that compiles in this way.
func (r rewrite) always(t *testing.T) hooks {
	return hooks{source: func(source string) string { return r.apply(t, source) }}
}

// fromNowOn imitates a driver that runs kernels in this way although they are already compiled.
func (r rewrite) fromNowOn(t *testing.T, edge *faulty) hooks {
	return hooks{commands: func(commands []gpu.Command, _ func(gpu.Command) string) []gpu.Command {
		commands = slices.Clone(commands)
		for i, c := range commands {
			if d, ok := c.(gpu.Dispatch); ok && r.suits(sourceOf(d)) {
				var err error
				d.Pipeline, err = edge.Compile(r.apply(t, sourceOf(d)))
				assert.NoError(t, err)
				commands[i] = d
			}
		}
		return commands
	}}
}

// ---- Floats

func needFloats(t *testing.T) {
	if !Target(t).Float64 {
		t.Skip("this arithmetic has no 64-bit floats")
	}
}

// A compiler can neither fuse nor regroup across this function.
const opaque = "fn opaque(x: f64) -> f64 { return bitcast<f64>(bitcast<u64>(x) ^ u64(dispatch.two - 2u)); }\n"

func floatsWith(pairs ...string) rewrite {
	return rewrite{"power/floats", pairs, opaque}
}

// fmaAs rewrites every kernel that has doubles.
func fmaAs(body string) rewrite {
	return rewrite{"power/float", []string{"fma(", "other_fma("}, opaque + "fn other_fma(a: f64, b: f64, c: f64) -> f64 {" + body + "}"}
}

// erring adds so many units of 2^25 to the error of each column that high() sees. At 256 bits its own is a few.
func erring(units string) rewrite {
	return floatsWith("fn high(c: Column) -> u64 {",
		"fn high(exact: Column) -> u64 { let c = Column(opaque(exact.rough + "+units+" * 0x1p25 * SCALE), exact.low);")
}

// onFloats returns a device that has only the float variant for the shape of a call.
func onFloats(t *testing.T, r rewrite, run func(*device.Device, *engine.Trace) error) *device.Device {
	return onFloatsOf(t, program.Serial, r, run)
}

func onFloatsOf(t *testing.T, method string, r rewrite, run func(*device.Device, *engine.Trace) error) *device.Device {
	dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Software = false })
	edge.set(r.always(t))
	dev, err := dev.WithMethod(method)
	require.NoError(t, err)
	var trace engine.Trace
	require.NoError(t, run(CPU(t), &trace))
	require.True(t, call.Handle(dev).KeepVariant(trace.Shapes[0], func(v program.Variant) bool { return strings.HasPrefix(v.Name, "f64") }))
	return dev
}

// The smallest power has the fewest columns, and so the weakest known-answer test. Long lanes have a
// bias, for which high() has another form, and their own errors are larger.
func TestFloatsAreRightOrRefused(t *testing.T) {
	needFloats(t)
	const smallest, biased = 256, 768
	r := NewRandom(t)
	for _, c := range []struct {
		name    string
		bits    int
		right   bool
		rewrite rewrite
	}{
		{"unfused", smallest, true, fmaAs("return opaque(a * b) + c;")},
		{"rounded toward zero", smallest, false, fmaAs(`
			let product = opaque(a * b);
			let sum = opaque(product + c);
			let lost = product - opaque(sum - c);
			return bitcast<f64>(bitcast<u64>(sum) - u64(lost * sum < 0));`)},
		{"52 bits", smallest, false, fmaAs("return bitcast<f64>(bitcast<u64>(fma(a, b, c)) & ~1lu);")},
		{"subnormals flushed", smallest, false, floatsWith("SUBNORMALS != 0u", "true", "bitcast<f64>(limb)", "f64(0)")},
		{"errors near the upper bound", smallest, true, erring("50")},
		{"errors near the lower bound", smallest, true, erring("-50")},
		{"errors at the upper bound", smallest, false, erring("62")},
		{"errors at the lower bound", smallest, false, erring("-62")},
		{"biased, errors near the upper bound", biased, true, erring("45")},
		{"biased, errors near the lower bound", biased, true, erring("-45")},
		{"biased, errors at the upper bound", biased, false, erring("62")},
		{"biased, errors at the lower bound", biased, false, erring("-62")},
	} {
		t.Run(c.name, func(t *testing.T) {
			x, e, m, out := r.Exact(c.bits), big.NewInt(3), r.Exact(c.bits), Batch()
			cube := func(dev *device.Device, trace *engine.Trace) error {
				return field.ExpVarTime(engine.WithTrace(t.Context(), trace), dev, out, Batch(x.Bytes()), device.Repeat(e.Bytes(), 1), device.Repeat(m.Bytes(), 1))
			}
			err := cube(onFloats(t, c.rewrite, cube), new(engine.Trace))
			if !c.right {
				require.ErrorContains(t, err, "failed the known-answer test")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, new(big.Int).Exp(x, e, m).FillBytes(make([]byte, c.bits/8)), out.At(0))
		})
	}
}

// With a modulus for each item, the GPU finds R² and the inverse of the radix itself.
func TestFloatsAreRightOrRefusedWithAModulusForEachItem(t *testing.T) {
	needFloats(t)
	r := NewRandom(t)
	x, m := Batch([]byte{2}, []byte{3}), Batch(r.Exact(512).Bytes(), r.Exact(512).Bytes())
	run := func(dev *device.Device, trace *engine.Trace) error {
		return field.Exp(engine.WithTrace(t.Context(), trace), dev, Batch(), x, x, m)
	}
	assert.ErrorContains(t, run(onFloats(t, erring("62"), run), new(engine.Trace)), "failed the known-answer test")
	assert.NoError(t, run(onFloats(t, floatsWith(), run), new(engine.Trace)))
}

func TestFloatsBeyondTheirErrorBoundDoNotCompile(t *testing.T) {
	needFloats(t)
	_, edge := openFaulty(t, nil)
	compile := func(lanes, limbs int) error {
		source, err := kernel.New(kernel.Recipe{Name: "bound", File: "test/bound",
			Text:      "//! import power/float_limbs\n//! constant LANES\n//! constant LIMBS\n@compute @workgroup_size(LANES, LIMBS) fn main() {}\n",
			Constants: kernel.Constants{"LANES": lanes, "LIMBS": limbs, "SUBNORMALS": 0, "BIASED": 1},
			Generate:  func() (string, error) { return "", nil },
		}).Source()
		require.NoError(t, err)
		_, err = edge.Compile(source)
		return err
	}
	for lanes, most := range map[int]int{1: 28, 2: 26} {
		assert.NoError(t, compile(lanes, most))
		assert.ErrorContains(t, compile(lanes, most+1), "const_assert")
	}
}

// ---- Subgroups

// subgroups imitates another layout of threads, by three WGSL expressions: the index and the
// position that a thread is told, and what it gets when it asks for the `value` at `place`. They
// may use its real `thread` index, and its real position, `at`.
func subgroups(index, position, shuffled string) rewrite {
	return rewrite{"entry/lanes_subgroup", []string{
		"@builtin(global_invocation_id) id:", "@builtin(global_invocation_id) real_id:",
		"@builtin(subgroup_invocation_id) position:", "@builtin(subgroup_invocation_id) real_position:",
		"item = id.x / LANES;", fmt.Sprintf(`let thread = real_id.x; at = real_position;
			let id = vec2(%s, real_id.y); let position = %s; item = id.x / LANES;`, index, position),
		"subgroupShuffle(", "other_shuffle(",
	}, `const_assert LANES == 4u;
		var<private> at: u32;
		fn other_shuffle(value: u32, place: u32) -> u32 { return ` + shuffled + "; }"}
}

func TestMisplacedLanesAreAnErrorAndTheSpareTakesOver(t *testing.T) {
	if !Target(t).Subgroups {
		t.Skip("this arithmetic has no subgroups")
	}
	const (
		bits    = 1536 // the smallest size with four lanes
		shuffle = "subgroupShuffle(value, place)"
		inPairs = "subgroupShuffle(value, (at & ~1u) | (place & 1u))"
	)
	r := NewRandom(t)
	x, e, m := r.Exact(bits), r.Exact(8), r.Exact(bits)
	want := new(big.Int).Exp(x, e, m).FillBytes(make([]byte, bits/8))
	open := func() (*device.Device, *faulty) {
		dev, edge := openFaulty(t, func(c *engine.Config) { c.Target.Software = true }) // it has just `few` lanes, and the spare
		dev, err := dev.WithMethod(program.Cooperative)
		require.NoError(t, err)
		return dev, edge
	}
	// exp returns the name of the variant that gave the right power. It has one item, so that no
	// other's failure can hide a wrong result.
	exp := func(t *testing.T, dev *device.Device) (string, error) {
		var trace engine.Trace
		out := Batch()
		err := field.Exp(engine.WithTrace(t.Context(), &trace), dev, out, Batch(x.Bytes()), Batch(e.Bytes()), device.Repeat(m.Bytes(), 1))
		if err == nil {
			assert.Equal(t, want, out.At(0))
		}
		return trace.Variant, err
	}

	narrow := subgroups("thread", "at & 1u", inPairs)
	dev, edge := open()
	variant, err := exp(t, dev)
	require.NoError(t, err)
	require.Contains(t, variant, "-shuffle")
	for _, c := range []struct {
		name    string
		want    error
		rewrite rewrite
	}{
		{"whole items change places", nil, subgroups("thread ^ 4u", "at", shuffle)},
		{"an item's last two lanes change places", device.ErrFault, subgroups("thread ^ (thread / 2u % 2u)", "at", shuffle)},
		{"two items' last lanes change places", device.ErrFault, subgroups("thread ^ select(0u, 4u, thread % 4u == 3u)", "at", shuffle)},
		{"too narrow", device.ErrFault, narrow},
		{"narrower than its positions say", device.ErrFault, subgroups("thread", "at", inPairs)},
		{"empty places give the caller's value", device.ErrFault, subgroups("thread", "at", "value")},
		{"empty places give zero", device.ErrFault, subgroups("thread", "at", "select(0u, value, place == at)")},
	} {
		t.Run(c.name, func(t *testing.T) {
			edge.set(c.rewrite.fromNowOn(t, edge))
			_, err := exp(t, dev)
			assert.ErrorIs(t, err, c.want)
		})
	}

	t.Run("too narrow from the start", func(t *testing.T) {
		dev, edge := open()
		edge.set(narrow.always(t))
		variant, err := exp(t, dev)
		require.NoError(t, err)
		assert.Contains(t, variant, "-workgroup")
	})
}

// Floats have three lanes at this size, and lavapipe's subgroups of 8 split every third item.
func TestAnItemAcrossTwoSubgroupsRefusesItsVariant(t *testing.T) {
	needFloats(t)
	if !Target(t).Software {
		t.Skip("this test needs narrow subgroups")
	}
	dev, _ := openFaulty(t, func(c *engine.Config) { c.Target.Software = false })
	dev, err := dev.WithMethod(program.Cooperative)
	require.NoError(t, err)
	var trace engine.Trace
	x := Batch([]byte{3})
	require.NoError(t, field.Exp(engine.WithTrace(t.Context(), &trace), CPU(t), Batch(), x, x, Batch(NewRandom(t).Exact(1536).Bytes())))
	trials, err := call.Handle(dev).Trials(t.Context(), trace.Shapes[0])
	require.NoError(t, err)
	require.Len(t, trials, 1)
	for name, err := range trials {
		assert.Contains(t, name, "f64-3x")
		assert.ErrorIs(t, err, program.ErrFault)
	}
}

// ---- Watchdogs

// wgpu reports a submission that Metal has aborted, or ignored, as if it had finished.
func TestWorkThatEndsEarlyInSilenceIsRightOrAFault(t *testing.T) {
	newSuite(t, 1).each([]string{"exp"}, func(t *testing.T, o *subject) {
		faults := 0
		rightOrFault := func(err error) {
			if !o.isRight(err, 0) {
				require.ErrorIs(t, err, device.ErrFault)
				require.True(t, o.isWithheld(0))
				faults++
			}
		}
		for kept, seen := 0, 1; kept < seen; kept++ {
			seen = 0
			rightOrFault(o.under(t.Context(), dropping(func(c gpu.Command, _ string) bool {
				if _, comesFirst := c.(gpu.Write); comesFirst {
					return false
				}
				seen++
				return seen > kept
			})))
			// If the clearing of memory was lost too, it is the next call that finds out.
			rightOrFault(o.under(t.Context(), hooks{}))
			o.works()
		}
		assert.Positive(t, faults)
	})
}
