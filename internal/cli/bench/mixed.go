package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/cli/catalog"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// MixedOps are the operations of the mixed load, unless others are asked for.
var MixedOps = []string{"rsa-2048-sign", "rsa-2048-verify", "rsa-2048-decrypt", "modexp-1024", "modexp-2048-each", "modmul-2048",
	"modadd-256", "modinv-2048", "dsa-2048-sign", "dsa-2048-verify", "p256-sign", "p256-verify", "p384-ecdh", "secp256k1-verify",
	"secp256k1-recover", "ed25519-sign", "ed25519-verify", "x25519-ecdh"}

const (
	mixedCallers = 64
	batchesEach  = 3
	smallCall    = 32 // items
	// One call in four is cancelled, at a random moment of its first 50 ms.
	cancelledOneIn, cancelledWithin = 4, 50 * time.Millisecond
)

// Load is the outcome of calls that compete for a device. Its JSON form is the output of
// `demo bench --mixed --json`.
type Load struct {
	Load      string  `json:"load"`
	Device    string  `json:"device"`
	Calls     int     `json:"calls"`
	ItemsPerS float64 `json:"items_per_s"`
	// Small is the time of the calls of up to 32 items, and Cancel that from a cancellation to the return.
	Small  Delays `json:"small"`
	Cancel Delays `json:"cancel"`
	// InputsMiB is Go's memory once the inputs are made, and PeakMiB the most during the calls.
	InputsMiB int `json:"inputs_mib"`
	PeakMiB   int `json:"peak_mib"`
}

// Delays sums up some times.
type Delays struct {
	Count    int     `json:"count"`
	MedianMS float64 `json:"median_ms"`
	P99MS    float64 `json:"p99_ms"`
}

func delaysOf(ms []float64) Delays {
	if len(ms) == 0 {
		return Delays{}
	}
	slices.Sort(ms)
	return Delays{Count: len(ms), MedianMS: stat.Quantile(0.5, stat.Empirical, ms, nil), P99MS: stat.Quantile(0.99, stat.Empirical, ms, nil)}
}

// Mixed has 64 goroutines call dev for a length of time, with random operations on 1 to `largest`
// items. The logarithms of the sizes are uniform.
func (m *Meter) Mixed(ctx context.Context, dev *device.Device, ops []catalog.Op, largest int, length time.Duration) (Load, error) {
	callers := make([][]*catalog.Workload, mixedCallers)
	for k := range mixedCallers * batchesEach {
		items := int(math.Round(math.Pow(float64(largest), rand.Float64())))
		w, err := ops[k%len(ops)].Prepare(ctx, m.inputsDevice(), items)
		if err != nil {
			return Load{}, err
		}
		callers[k/batchesEach] = append(callers[k/batchesEach], w)
	}
	for _, op := range ops {
		if _, err := m.warmWorkload(ctx, op, 1); err != nil {
			return Load{}, err
		}
	}
	return (&crowd{dev: dev, cancels: true}).run(ctx, "mixed", callers, length)
}

// BesideBulk has one goroutine call for single items while another calls for large batches.
func (m *Meter) BesideBulk(ctx context.Context, op catalog.Op, bulk int, length time.Duration) (Load, error) {
	one, errOne := m.warmWorkload(ctx, op, 1)
	many, errMany := m.warmWorkload(ctx, op, bulk)
	if err := errors.Join(errOne, errMany); err != nil {
		return Load{}, err
	}
	return (&crowd{dev: m.Device}).run(ctx, op.Name+" beside bulk", [][]*catalog.Workload{{one}, {many}}, length)
}

// warmWorkload returns a workload that has run once, so that its kernels are compiled.
func (m *Meter) warmWorkload(ctx context.Context, op catalog.Op, n int) (*catalog.Workload, error) {
	w, err := op.Prepare(ctx, m.inputsDevice(), n)
	if err != nil {
		return nil, err
	}
	return w, w.Run(ctx, m.Device)
}

// crowd is goroutines that call one device.
type crowd struct {
	dev     *device.Device
	cancels bool

	mu                sync.Mutex
	calls, items      int
	smallMS, cancelMS []float64
	whole             map[*catalog.Workload]bool // whether its latest call has finished
}

var errTimeIsUp = errors.New("the time is up")

// run starts a goroutine for each list of workloads, and afterwards checks the results that are left.
func (c *crowd) run(ctx context.Context, name string, callers [][]*catalog.Workload, length time.Duration) (Load, error) {
	debug.FreeOSMemory()
	load := Load{Load: name, Device: c.dev.Info().Name, InputsMiB: memoryMiB()}
	c.whole = map[*catalog.Workload]bool{}
	calling, stop := context.WithTimeoutCause(ctx, length, errTimeIsUp)
	defer stop()
	var goroutines []*parallel.Promise
	for _, workloads := range callers {
		goroutines = append(goroutines, parallel.Go(func() (err error) {
			for err == nil {
				err = c.call(calling, workloads[rand.N(len(workloads))])
			}
			return err
		}))
	}
	for ; calling.Err() == nil; time.Sleep(10 * time.Millisecond) {
		load.PeakMiB = max(load.PeakMiB, memoryMiB())
	}
	for _, g := range goroutines {
		if err := g.Wait(ctx); !errors.Is(err, errTimeIsUp) {
			return Load{}, err
		}
	}
	for w, whole := range c.whole {
		if !whole {
			continue
		}
		if err := w.CheckSome(); err != nil {
			return Load{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	load.Calls, load.ItemsPerS = c.calls, float64(c.items)/length.Seconds()
	load.Small, load.Cancel = delaysOf(c.smallMS), delaysOf(c.cancelMS)
	return load, nil
}

// call makes one call, and notes its times. It fails unless the call ends well or as cancelled.
func (c *crowd) call(ctx context.Context, w *catalog.Workload) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	start, patience := clock.Now(), time.Duration(math.MaxInt64)
	if c.cancels && rand.N(cancelledOneIn) == 0 {
		patience = rand.N(cancelledWithin)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := w.Run(ctx, c.dev)
	took := clock.Since(start)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls, c.whole[w] = c.calls+1, err == nil
	switch {
	case took > patience:
		c.cancelMS = append(c.cancelMS, milliseconds(took-patience))
	case w.Items <= smallCall: // one that the end cuts short counts too, or a long wait would go unseen
		c.smallMS = append(c.smallMS, milliseconds(took))
	}
	if err == nil {
		c.items += w.Items
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// memoryMiB returns what Go holds of the system's memory.
func memoryMiB() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int((samples[0].Value.Uint64() - samples[1].Value.Uint64()) >> 20)
}
