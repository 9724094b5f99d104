package stream

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The host's own copies of what goes to the device.

func TestRecordsAreWipedOnceUploaded(t *testing.T) {
	var record []byte
	p := new(program.Program)
	p.Input(4, func(_ int, dst []byte) error {
		record = dst
		copy(dst, "key!")
		return nil
	})
	upload := make([]byte, 4)
	r := &running{Stream: Stream{Program: p}}
	r.fill(&chunk{layout: newLayout(p, 1), items: batch.All(1)}, upload)
	assert.Equal(t, "key!", string(upload))
	assert.Equal(t, make([]byte, 4), record)
}

func TestAProgramIsWipedEvenIfItNeverRuns(t *testing.T) {
	p, refusal := new(program.Program), errors.New("refused")
	p.Constant([]byte("key!"))
	p.Uniform([]uint32{1})
	p.Refuse(refusal)
	_, err := NewQueue(Config{}).Run(t.Context(), Stream{Program: p})
	assert.Equal(t, refusal, err)
	assert.Equal(t, make([]byte, 4), p.Constants)
	assert.Equal(t, make([]byte, program.UniformAlign), p.Uniforms)
}
