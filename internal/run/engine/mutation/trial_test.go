package mutation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/engine"
)

// outcome is how a trial ends. A mutant's outcome is the greatest of its trials'.
type outcome int

const (
	unreached outcome = iota // no probe's kernels call the function
	unchanged                // the test passes, and the batch is right
	caught                   // the test fails
	endless                  // the test does not end, or takes the process down
	refused                  // the test passes, and the batch ends in an error or not at all
	invalid                  // the mutant does not compile
	escaped                  // the test passes, and the batch has a wrong result or verdict
	broken                   // the trial itself is at fault
)

func (o outcome) String() string {
	return [...]string{"unreached", "unchanged", "caught", "endless", "refused", "invalid", "ESCAPED", "BROKEN"}[o]
}

// verdict is an outcome with its reason.
type verdict struct {
	Outcome outcome
	Reason  string
}

// fewItems is the size of the call that sets off the known-answer test. It is too small to be pooled.
const fewItems = 3

// trial is a fresh engine under a mutant.
type trial struct {
	adapter *mutated
	dev     *device.Device
}

func newTrial(m mutant, p *probe) (*trial, error) {
	config, err := software()
	if err != nil {
		return nil, err
	}
	adapter := &mutated{Device: config.GPU, mutant: m, multiplier: p.multiplier, buffers: map[gpu.Buffer]gpu.Usage{}}
	config.GPU, config.Target = adapter, p.target(config.Info)
	dev, err := call.DeviceOf(engine.New(config)).WithMethod(p.method)
	return &trial{adapter, dev}, err
}

func (t *trial) close() {
	_ = t.dev.Close()
	t.adapter.freeBuffers()
}

// test runs a probe's known-answer test, and returns unchanged if that passes.
func (t *trial) test(ctx context.Context, p *probe) verdict {
	err := t.firstUse(ctx, p)
	switch {
	case t.adapter.invalid.Load():
		return verdict{Outcome: invalid}
	case err != nil && strings.Contains(err.Error(), "failed the known-answer test"):
		return verdict{caught, err.Error()}
	}
	return verdict{Outcome: unchanged}
}

func (t *trial) firstUse(ctx context.Context, p *probe) error {
	if !p.timed {
		return p.load().run(ctx, t.dev, new(device.Batch), fewItems)
	}
	// A call takes such a variant only once it has been timed, and has won. It has no rival here.
	handle := call.Handle(t.dev)
	failures, err := handle.Trials(ctx, p.load().shape)
	for _, failure := range failures {
		err = errors.Join(err, failure)
	}
	if err != nil {
		return err
	}
	return handle.Engine().Settle(ctx)
}

// batches runs a probe's first few items, and then all of them pooled, resumed and in chunks.
func (t *trial) batches(ctx context.Context, p *probe) verdict {
	few := t.compare(ctx, p.load(), fewItems)
	call.Handle(t.dev).Engine().Link().Queue.AssumeSlow() // the first chunk is then one wave
	t.adapter.resuming, t.adapter.chunks = true, 0
	all := t.compare(ctx, p.load(), p.items())
	switch {
	case few.Outcome > all.Outcome:
		return few
	case all.Outcome == unchanged && t.adapter.chunks < 2:
		return verdict{broken, "the batch took one chunk"}
	}
	return all
}

// compare runs the first n items, and compares them with the CPU's.
func (t *trial) compare(ctx context.Context, l *load, n int) verdict {
	out := new(device.Batch)
	err := l.run(ctx, t.dev, out, n)
	if call.Fatal(err) != nil {
		return verdict{refused, err.Error()}
	}
	v := verdict{Outcome: unchanged}
	for i := range n {
		got, want := device.ItemErr(err, i), device.ItemErr(l.failures, i)
		switch {
		case errors.Is(got, device.ErrFault):
			v = verdict{refused, fmt.Sprintf("item %d: %v", i, got)}
		case fmt.Sprint(got) != fmt.Sprint(want):
			return verdict{escaped, fmt.Sprintf("item %d of %d ends in %v, not %v", i, n, got, want)}
		case l.outputs.Len() > 0 && !bytes.Equal(out.At(i), l.outputs.At(i)):
			return verdict{escaped, fmt.Sprintf("item %d of %d is %x, not %x", i, n, out.At(i), l.outputs.At(i))}
		}
	}
	return v
}
