package stream

import (
	"context"
	"errors"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// chunk is some items on their way through the GPU. It is staged, sent and received.
type chunk struct {
	layout
	items       batch.Items
	staging     *staging
	rehearsal   bool
	first, last bool // of a stay in a bay, and of the stream
	// What the download must show.
	sealStamp, ledger uint32
}

// advance stages and sends the current chunk, and receives the previous one. One may be nil.
func (r *running) advance(ctx context.Context, previous, current *chunk) error {
	if current == nil {
		return r.receive(ctx, previous, nil)
	}
	if err := r.stage(ctx, current); err != nil {
		return err
	}
	if previous == nil {
		return r.send(ctx, current)
	}

	// If the previous chunk is already back, the host is the slower side. Sending needs one core,
	// and the others take the results meanwhile.
	if err := r.poll(false); err != nil {
		return r.failed(err)
	}
	if back, _ := previous.staging.readable.Done(); back && r.Stopwatch == nil {
		r.report.Starved += previous.count
		return r.receive(ctx, previous, func() error { return r.send(ctx, current) })
	}
	if err := r.send(ctx, current); err != nil {
		return err
	}
	return r.receive(ctx, previous, nil)
}

// stage makes room for a chunk, and fills its upload.
func (r *running) stage(ctx context.Context, c *chunk) error {
	p, s := r.Program, c.staging
	uploadSize := max(len(p.Uniforms)+c.uploadSize(), 4)
	if uploadSize > s.upload.size { // the buffer is about to be replaced, and its mapping with it
		if err := r.wipe(ctx, s); err != nil {
			return err
		}
		s.writable = nil
		r.discard(&s.upload)
	}
	if err := errors.Join(
		r.reserve(ctx, &r.dispatches, gpu.Uniform, maxDispatches*dispatchBytes, 0),
		r.reserve(ctx, &r.uniforms, gpu.Uniform, len(p.Uniforms)+program.UniformSize, maxBuffer),
		r.reserve(ctx, &r.arena, gpu.Storage, c.size(), r.arenaLimit()),
		r.reserve(ctx, &s.upload, gpu.Upload, uploadSize, r.stagingLimit()),
		r.reserve(ctx, &s.download, gpu.Download, c.downloadSize(), r.stagingLimit()),
	); err != nil {
		return err
	}
	if s.writable == nil {
		s.writable = r.GPU.Map(s.upload.handle, s.upload.size)
	}
	upload, err := r.mapped(ctx, &s.upload, s.writable)
	if err != nil {
		return err
	}
	if !p.Public {
		s.secretUpload, s.secretDownload = max(s.secretUpload, uploadSize), c.downloadSize()
	}
	r.fill(c, upload)
	return nil
}

// send submits all the work on a chunk, and asks for its staging buffers back.
func (r *running) send(ctx context.Context, c *chunk) error {
	s := c.staging
	r.GPU.Unmap(s.upload.handle, len(r.Program.Uniforms)+c.uploadSize())
	s.writable = nil
	if err := r.encode(ctx, c); err != nil {
		return err
	}
	s.readable = r.GPU.Map(s.download.handle, c.downloadSize())
	s.writable = r.GPU.Map(s.upload.handle, s.upload.size)
	return nil
}

// receive waits for a chunk, and takes its results while it calls meanwhile, if that is set.
func (r *running) receive(ctx context.Context, c *chunk, meanwhile func() error) error {
	s := c.staging
	download, err := r.mapped(ctx, &s.download, s.readable)
	if err != nil {
		return err
	}
	records, tally := download[:c.downloadTally()], download[c.downloadTally():]
	if err := checkLedger(c, records, tally); err != nil {
		return err
	}
	if !r.Info.Software && !c.rehearsal {
		r.pace.census(int(^word(tally, tallyResident)), r.grid(r.main, c).groups())
	}

	if err := r.take(c, records, meanwhile); err != nil {
		return err
	}
	if !r.Program.Public { // take has wiped the records, and the ledger's bins depend on secrets too
		clear(tally)
		s.secretDownload = 0
	}
	r.GPU.Unmap(s.download.handle, 0)
	s.readable = nil
	r.report.Done += c.count
	r.Progress.Add(c.count)
	return nil
}
