package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// stream runs a job's items through the GPU in chunks. While the GPU works on one chunk, the
// host takes the results of the one before and fills the one after.
type stream struct {
	engine  *Engine
	job     *program.Job
	results *batch.Results
	items   int
	item    func(k int) int // the index within the call of the stream's k-th item
	enough  func() bool     // if set, asked between chunks whether to stop early
	timed   bool            // the results are checked and dropped, and no other stream cuts in

	again, faulty []int // items flagged with program.ErrAgain and program.ErrFault
	elapsed       time.Duration
	wave          int // items that fill the GPU
	waveKnown     bool

	main int // the step with the most work
	pace *pace
}

type chunk struct {
	layout
	first int
	slot  *slot
	seal  uint32 // the stamp that seeds the checksums
}

// run returns the number of leading items that are done.
func (s *stream) run(ctx context.Context) (done int, err error) {
	defer s.job.Wipe()
	q := s.engine.queue
	s.main = 0
	for i, step := range s.job.Steps {
		if work(step) > work(s.job.Steps[s.main]) {
			s.main = i
		}
	}
	s.pace = &s.engine.compile(s.job.Steps[s.main].Kernel).pace
	capacity := q.capacity(s.job)
	if capacity == 0 {
		return 0, fmt.Errorf("this operation does not fit in the device's memory limit of %d bytes", q.Memory)
	}
	for done < s.items {
		if err := q.acquire(ctx); err != nil {
			return done, err
		}
		start := time.Now()
		q.trimTables()
		stopped, err := s.takeTurn(ctx, &done, capacity)
		if err != nil {
			go q.recover()
			return done, s.explain(err)
		}
		s.elapsed += time.Since(start)
		s.wave, s.waveKnown = s.waveItems(), s.pace.known
		q.release()
		if stopped {
			break
		}
	}
	return done, nil
}

func work(s program.Step) int { return s.Cost * s.Units * s.Lanes * len(s.Parts) }

func (s *stream) explain(err error) error {
	if errors.Is(err, program.ErrFault) && cutsLoops(s.engine.Info) {
		return fmt.Errorf("%w (this old lavapipe ends long loops early; use SwiftShader, or the lavapipe that `demo setup --software` gets from conda-forge)", err)
	}
	return err
}

// takeTurn runs chunks until the items end, or others have waited for the GPU for a while.
func (s *stream) takeTurn(ctx context.Context, done *int, capacity int) (stopped bool, err error) {
	q, start, next := s.engine.queue, time.Now(), *done
	var previous *chunk
	for turn := 0; turn == 0 || previous != nil; turn++ {
		var current *chunk
		stopped = stopped || turn > 0 && s.enough != nil && s.enough()
		yield := !s.timed && q.waiting.Load() > 0 && time.Since(start) > q.slice()
		if next < s.items && !stopped && (turn == 0 || !yield) {
			current = &chunk{layout: newLayout(s.job, s.chunkSize(s.items-next, capacity)), first: next, slot: &q.slots[turn%2]}
			if err := s.send(ctx, current); err != nil {
				return false, err
			}
			next += current.count
		}
		if previous != nil {
			if err := s.receive(ctx, previous); err != nil {
				return false, err
			}
			*done += previous.count
		}
		previous = current
	}
	return stopped, q.drain(ctx, 0)
}

// waveItems returns how many items fill the GPU once in the main step.
func (s *stream) waveItems() int {
	main := s.job.Steps[s.main]
	return max(1, s.pace.wave/len(main.Parts)*main.Kernel.Group/main.Lanes)
}

// chunkSize picks as many whole waves as fit in a slice, since a dispatch ends with a partly idle
// GPU. Chunks grow at the start and shrink at the end, where the host's work is not hidden.
func (s *stream) chunkSize(remaining, capacity int) int {
	wave := s.waveItems()
	waves := 4 // until the wave is known, chunks grow in order to find it
	if s.pace.known {
		cost := 0.0
		for _, step := range s.job.Steps {
			cost += float64(work(step))
		}
		main := s.job.Steps[s.main]
		each := s.pace.estimate(cost/float64(main.Lanes*len(main.Parts)), s.pace.wave)
		least := int(time.Millisecond / (each + 1)) // below this, submitting costs too much
		waves = max(1, least, min(int(s.engine.slice()*9/10/(each+1)), 3*(s.items-remaining)/wave+1, remaining*3/4/wave))
	}
	size := min(waves*wave, capacity)
	for _, unit := range []int{wave, wave / 2, wave / 4} {
		if unit > 0 && size >= unit && remaining > size {
			return size / unit * unit
		}
	}
	return min(size, remaining)
}

// send uploads a chunk and submits all its steps.
func (s *stream) send(ctx context.Context, c *chunk) error {
	q, j, slot := s.engine.queue, s.job, c.slot
	size, had := len(j.Uniform)+c.uploadSize(), slot.upload.size
	err := errors.Join(
		q.reserve(ctx, &q.steps, gpu.Uniform, maxDispatches*stepSize, 0),
		q.reserve(ctx, &q.uniforms, gpu.Uniform, len(j.Uniform)+program.UniformSize, maxBuffer),
		q.reserve(ctx, &q.arena, gpu.Storage, c.size(), q.arenaLimit()),
		q.reserve(ctx, &slot.upload, gpu.Upload, max(size, 4), q.stagingLimit()),
		q.reserve(ctx, &slot.download, gpu.Download, c.downloadSize(), q.stagingLimit()))
	if slot.upload.size != had { // the mapping went with the old buffer
		slot.writable = nil
	}
	if err != nil {
		return err
	}
	if slot.writable == nil {
		slot.writable = q.GPU.Map(slot.upload.handle, slot.upload.size)
	}
	staging, err := q.mapped(ctx, &slot.upload, slot.writable)
	if err != nil {
		return err
	}
	if j.Secret {
		slot.uploaded, slot.downloaded = size, c.downloadSize()
	}
	staging = staging[copy(staging, j.Uniform):]
	s.fill(c, staging[copy(staging, j.Shared):])
	q.GPU.Unmap(slot.upload.handle)
	slot.writable = nil

	if err := s.encode(ctx, c); err != nil {
		return err
	}
	slot.readable = q.GPU.Map(slot.download.handle, c.downloadSize())
	slot.writable = q.GPU.Map(slot.upload.handle, slot.upload.size)
	return nil
}

// receive waits for a chunk and takes its results.
func (s *stream) receive(ctx context.Context, c *chunk) error {
	q, slot := s.engine.queue, c.slot
	output, err := q.mapped(ctx, &slot.download, slot.readable)
	if err != nil {
		return err
	}
	if err := s.take(c, output[4:]); err != nil {
		return err
	}
	if !q.Info.Software {
		x, y, _ := s.grid(s.job.Steps[s.main], c.count)
		s.pace.census(int(binary.LittleEndian.Uint32(output)), x*y)
	}
	if err := q.wipeSlot(ctx, slot); err != nil {
		return err
	}
	q.GPU.Unmap(slot.download.handle)
	slot.readable = nil
	return nil
}
