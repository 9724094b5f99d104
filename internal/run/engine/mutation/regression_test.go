package mutation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Faults that only some modes, or only large batches, meet. None of them loops, so they need no child.

// edit returns the mutant that changes a piece of text, which must be on one line of the file.
func edit(t *testing.T, file, old, replacement string) mutant {
	var found []mutant
	for _, m := range linesOf(t, file) {
		if strings.Contains(m.Old, old) {
			m.New = strings.Replace(m.Old, old, replacement, 1)
			found = append(found, m)
		}
	}
	require.Len(t, found, 1, "lines of %s with %q", file, old)
	return found[0]
}

func open(t *testing.T, m mutant) *trial {
	needWideSoftware(t)
	trial, err := newTrial(m, new(probe))
	require.NoError(t, err)
	t.Cleanup(trial.close)
	return trial
}

// requireCaughtAfter checks that one probe works, and that its success lets no other skip its test.
func requireCaughtAfter(t *testing.T, m mutant, spared, hit string) {
	trial := open(t, m)
	require.Equal(t, verdict{Outcome: unchanged}, trial.compare(t.Context(), probes[spared].load(), fewItems))
	require.Equal(t, caught, trial.test(t.Context(), probes[hit]).Outcome)
}

func TestBrokenMaskedReadIsCaughtInExpAfterExpVarTime(t *testing.T) {
	requireCaughtAfter(t, edit(t, "power/power", "mask(first + s == digit)", "mask(first + s <= digit)"), "vartime", "exp")
}

// Verify reads only the entry that it needs, so there the two masks are the same.
func TestBrokenMaskedReadIsCaughtInECDHAfterVerify(t *testing.T) {
	requireCaughtAfter(t, edit(t, "curve/window", "mask(entry == size)", "mask(entry >= size)"), "verify", "ecdh")
}

// A thread with one item never needs this line.
func TestSharedInversionWithoutItsStepBackIsCaught(t *testing.T) {
	trial := open(t, edit(t, "curve/invert", "inverse = fe_mul(inverse, pending.denominator);", ""))
	require.Equal(t, caught, trial.test(t.Context(), probes["sign"]).Outcome)
}

// A sum is hardly longer than its modulus, so only DivisionSample divides for it at length.
func TestADivisionThatSkipsItsFifthWordIsCaught(t *testing.T) {
	trial := open(t, edit(t, "words/remainder", "i += 4u", "i += 5u"))
	require.Equal(t, caught, trial.test(t.Context(), probes["add"]).Outcome)
}

// Only a forger, or a fault in one word, would meet this one.
func TestAComparisonThatSkipsAWordIsCaught(t *testing.T) {
	trial := open(t, edit(t, "words/words", "difference |= four_words(x, i) ^ four_words(y, i);",
		"difference |= (four_words(x, i) ^ four_words(y, i)) & vec4(mask(i != 4u), ~0u, ~0u, ~0u);"))
	for _, probe := range []string{"verify", "dsa-verify", "rsa-sign", "ed25519-sign", "ed25519-verify", "schnorr-verify"} {
		require.Equal(t, caught, trial.test(t.Context(), probes[probe]).Outcome, probe)
	}
}

// A shape that failed to tell two modes apart would give the engine such a task.
func TestUntestedModeIsRefused(t *testing.T) {
	handle := call.Handle(open(t, mutant{}).dev)
	run := func(shape program.Shape, sample program.Sample) error {
		sample.Shape = shape
		return handle.Run(t.Context(), sample.Task, batch.NewResults(nil, sample.Items.Len(), sample.Room))
	}
	add, sub := probes["add"].load().shape, probes["sub"].load().shape
	require.NoError(t, run(add, add.Typical()))
	require.NoError(t, run(sub, sub.Typical()))
	require.ErrorContains(t, run(add, sub.Typical()), "no known-answer test covers the kernel sum parts=1 subtracts=1")
}
