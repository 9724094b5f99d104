package mutation

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
)

var (
	// software is the process's one real device. It is never a hardware GPU.
	software = sync.OnceValues(func() (engine.Config, error) {
		dev, info, err := native.Choice{Software: true, Name: os.Getenv("PKGPU_TEST_DEVICE")}.Open()
		return engine.Config{Adapter: engine.Adapter{GPU: dev, Info: info}}, err
	})
	pipelines sync.Map // by source, so that trials share all that a mutant leaves alone
)

// mutated is one trial's view of the real device.
type mutated struct {
	gpu.Device
	mutant mutant
	// multiplier, if set, is a part of the name of the only exponent loops that compile.
	multiplier string
	invalid    atomic.Bool // the mutant does not compile

	resuming bool
	chunks   int
	buffers  map[gpu.Buffer]gpu.Usage
}

func (d *mutated) Compile(original string) (gpu.Pipeline, error) {
	title, _, _ := strings.Cut(original, "\n")
	if strings.Contains(title, " power-") && !strings.Contains(title, d.multiplier) {
		return 0, errors.New("the probe is for another multiplier")
	}
	source := d.mutant.apply(original)
	compile, _ := pipelines.LoadOrStore(source, sync.OnceValues(func() (gpu.Pipeline, error) { return d.Device.Compile(source) }))
	pipeline, err := compile.(func() (gpu.Pipeline, error))()
	if err != nil && source != original {
		d.invalid.Store(true)
	}
	return pipeline, err
}

func (d *mutated) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	b, err := d.Device.NewBuffer(usage, size)
	if err == nil {
		d.buffers[b] = usage
	}
	return b, err
}

func (d *mutated) Free(b gpu.Buffer) {
	delete(d.buffers, b)
	d.Device.Free(b)
}

func (d *mutated) Map(b gpu.Buffer, size int) *gpu.Future {
	if d.buffers[b] == gpu.Download {
		d.chunks++
	}
	return d.Device.Map(b, size)
}

// Close leaves the real device open. The trial frees the buffers.
func (d *mutated) Close() {}

func (d *mutated) freeBuffers() {
	for b := range d.buffers {
		d.Free(b)
	}
}

// Submit, while resuming, cuts every dispatch into pieces. A stream cuts them only where its clock
// says so, which on such small batches is almost nowhere, and never twice in the same place.
func (d *mutated) Submit(commands []gpu.Command) (done *gpu.Future, err error) {
	headers, hasDispatches := commands[len(commands)-1].(gpu.Write)
	if !d.resuming || !hasDispatches {
		return d.Device.Submit(commands)
	}
	for _, command := range commands[:len(commands)-1] {
		submissions := [][]gpu.Command{{command}}
		if dispatch, ok := command.(gpu.Dispatch); ok {
			submissions = pieces(dispatch, headers)
		}
		for _, submission := range submissions {
			if done, err = d.Device.Submit(submission); err != nil {
				return nil, err
			}
		}
	}
	return done, nil
}

var dispatchStruct = kernel.StructOf(kernel.Prelude, "Dispatch")

// header is the struct Dispatch of the prelude.
type header []byte

func (h header) get(member string) uint32 {
	return binary.LittleEndian.Uint32(h[4*dispatchStruct.Offset(member):])
}

// set keeps the parity right.
func (h header) set(member string, value uint32) {
	binary.LittleEndian.PutUint32(h[4*dispatchStruct.Offset("parity"):], h.get("parity")^h.get(member)^value)
	binary.LittleEndian.PutUint32(h[4*dispatchStruct.Offset(member):], value)
}

// pieces returns submissions that do a dispatch's rounds 2, 3, 4, ... at a time. All but the last
// have the stamp 0, so an item's stamps add up as they would have.
func pieces(dispatch gpu.Dispatch, headers gpu.Write) (submissions [][]gpu.Command) {
	whole := header(headers.Data[dispatch.Offsets[0]:])
	first, end := whole.get("first"), whole.get("last")
	for length := uint32(2); first < end; length++ {
		write := gpu.Write{To: headers.To, Data: slices.Clone(headers.Data)}
		piece, last := header(write.Data[dispatch.Offsets[0]:]), min(first+length, end)
		piece.set("first", first)
		piece.set("last", last)
		if last < end {
			piece.set("stamp", 0)
		}
		submissions = append(submissions, []gpu.Command{dispatch, write})
		first = last
	}
	return submissions
}
