package field

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// Package ring tests how soon a power stops.
func TestTheCPUGivesUpOnAnItem(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	random := testenv.NewRandom(t)
	for _, op := range []operator{opExp, opExpVarTime} {
		o := newOperation(op, batch.Of(random.Bytes(1024)), batch.Of(random.Bytes(2048)), batch.Of(random.Bytes(1024)))
		_, err := o.CPU(ctx, 0, make([]byte, 1024))
		assert.ErrorIs(t, err, context.Canceled, op)
	}
}
