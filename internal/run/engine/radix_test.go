package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/field"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	. "github.com/pkgpu/pkgpu/internal/testenv"
)

// With a modulus for each item R² comes from squarings, and a tie needs it fully reduced. Of the sizes
// with such floats in one lane, only this one has a squaring.
func TestRegroupedFloatsAreRefusedWithAModulusForEachItem(t *testing.T) {
	needFloats(t)
	r := NewRandom(t)
	x, m := Batch([]byte{2}, []byte{3}), Batch(r.Exact(512).Bytes(), r.Exact(512).Bytes())
	run := func(dev *device.Device, trace *engine.Trace) error {
		return field.Exp(engine.WithTrace(t.Context(), trace), dev, Batch(), x, x, m)
	}
	assert.ErrorContains(t, run(onFloats(t, roundedBeforeTheLastProduct, run), new(engine.Trace)), "failed the known-answer test")
	assert.NoError(t, run(onFloats(t, floatsWith(""), run), new(engine.Trace)))
}
