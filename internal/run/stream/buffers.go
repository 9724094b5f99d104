package stream

import (
	"context"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// WebGPU's default limits.
const (
	maxBinding = 128 << 20
	maxBuffer  = 256 << 20
	maxGroups  = 65535
	alignment  = 256
)

// Of a bay's memory, the arena gets 11 sixteenths, and each of the four staging buffers one. The last
// sixteenth is for uniforms and tables, which are dropped when they take a quarter of it.
func (b *bay) arenaLimit() int   { return min(b.share/16*11, maxBuffer) }
func (b *bay) stagingLimit() int { return StagingLimit(b.share) }
func (b *bay) tableLimit() int   { return b.share / 16 / 4 }

// TableBytes returns the size of a table such that the main bay keeps two, given the bytes of device memory.
func TableBytes(memory int) int { return newBay(memory).tableLimit() / 2 }

// holdsTables reports whether p's tables fit in the bay's last sixteenth, beside those that it keeps.
func (b *bay) holdsTables(p *program.Program) bool {
	words := 0
	for _, t := range p.Tables() {
		words += len(t.Words)
	}
	return 4*words <= 3*b.tableLimit()
}

// StagingBuffers is the most buffers that a queue has for the host to map.
const StagingBuffers = 2 * 2 * len(bay{}.staging)

// StagingLimit returns the most bytes in one of those, given the bytes of device memory.
func StagingLimit(memory int) int { return min(memory/16, maxBuffer) }

type buffer struct {
	handle gpu.Buffer
	size   int
}

func (b *buffer) at(offset, size int) gpu.Range {
	return gpu.Range{Buffer: b.handle, Offset: offset, Size: size}
}

// reserve makes b hold at least size bytes. It grows by powers of two, up to limit.
func (q *Queue) reserve(ctx context.Context, b *buffer, usage gpu.Usage, size, limit int) error {
	if size <= b.size {
		return nil
	}
	if err := q.drain(ctx, 0); err != nil { // so that the old buffer is really gone
		return err
	}
	q.discard(b)
	size = max(size, min(1<<bits.Len(uint(size-1)), limit))
	handle, err := q.GPU.NewBuffer(usage, size)
	if err != nil {
		return q.failed(err)
	}
	*b = buffer{handle, size}
	return nil
}

func (q *Queue) discard(b *buffer) {
	if b.size > 0 {
		q.GPU.Free(b.handle)
	}
	*b = buffer{}
}

// staging is a pair of buffers that the host can map. Between chunks the upload is mapped, or
// about to be.
type staging struct {
	upload, download   buffer
	writable, readable *gpu.Future
	// How many bytes of each hold secrets.
	secretUpload, secretDownload int
}

// mapped waits for a mapping and returns its bytes.
func (q *Queue) mapped(ctx context.Context, b *buffer, mapping *gpu.Future) ([]byte, error) {
	if err := q.until(ctx, mapping.Done); err != nil {
		return nil, err
	}
	data, err := q.GPU.Bytes(b.handle)
	return data, q.failed(err)
}

// wipe overwrites the secrets in a pair of staging buffers. One that is not mapped has none.
func (q *Queue) wipe(ctx context.Context, s *staging) error {
	const grain = 256 << 10
	one := func(b *buffer, mapping *gpu.Future, secret *int) error {
		if *secret == 0 || mapping == nil {
			return nil
		}
		data, err := q.mapped(ctx, b, mapping)
		if err != nil {
			return err
		}
		parallel.Blocks(min(*secret, len(data)), grain, func(lo, hi int) { clear(data[lo:hi]) })
		*secret = 0
		return nil
	}
	return errors.Join(one(&s.upload, s.writable, &s.secretUpload), one(&s.download, s.readable, &s.secretDownload))
}

// table is a program.Table on the device.
type table struct {
	buffer
	imprint uint32
}

// noTable is bound for steps that read none.
var noTable = &program.Table{Words: make([]uint32, cellWords)}

// table returns the device's copy of t, which it uploads if it is new.
func (r *running) table(ctx context.Context, t *program.Table) (*table, error) {
	if known := r.tables[t]; known != nil {
		return known, nil
	}
	data := wordBytes(t.Words)
	fresh := &table{imprint: imprint(0, data)}
	if err := r.reserve(ctx, &fresh.buffer, gpu.Storage, len(data), 0); err != nil {
		return nil, err
	}
	if err := r.submit(ctx, []gpu.Command{gpu.Write{To: fresh.at(0, len(data)), Data: data}}, nil); err != nil {
		r.discard(&fresh.buffer)
		return nil, err
	}
	r.tables[t] = fresh
	return fresh, nil
}

func wordBytes(words []uint32) []byte {
	out := make([]byte, 0, 4*len(words))
	for _, w := range words {
		out = binary.LittleEndian.AppendUint32(out, w)
	}
	return out
}

// trimTables drops all tables if they take more than limit bytes.
func (r *running) trimTables(limit int) {
	total := 0
	for _, t := range r.tables {
		total += t.size
	}
	if total <= limit {
		return
	}
	for _, t := range r.tables {
		r.discard(&t.buffer)
	}
	clear(r.tables)
}

// reset wipes and resets the bay after a stream has ended early with err.
func (r *running) reset(err error) {
	if r.Ended() != nil {
		return
	}
	ctx := context.Background()
	var wipes []gpu.Command
	for _, b := range []*buffer{&r.arena, &r.uniforms} {
		if b.size > 0 {
			wipes = append(wipes, gpu.Clear{Range: b.at(0, b.size)})
		}
	}
	wiped := errors.Join(r.submit(ctx, wipes, nil), r.drain(ctx, 0)) == nil
	if r.Ended() != nil {
		return
	}
	if !wiped { // a program relies on memory that starts at zero
		r.discard(&r.arena)
	}
	if errors.Is(err, program.ErrFault) { // a table may be what is damaged
		r.trimTables(0)
	}
	for i := range r.staging {
		s := &r.staging[i]
		if s.upload.size > 0 && s.writable == nil {
			s.writable = r.GPU.Map(s.upload.handle, s.upload.size)
		}
		if s.secretDownload > 0 && s.readable == nil { // the stream may have ended just after its copy
			s.readable = r.GPU.Map(s.download.handle, s.secretDownload)
		}
		_ = r.wipe(ctx, s)
		r.discard(&s.upload)
		r.discard(&s.download)
		*s = staging{}
	}
}
