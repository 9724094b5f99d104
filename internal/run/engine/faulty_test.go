package engine_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/device"
	"github.com/pkgpu/pkgpu/internal/call"
	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/run/engine"
	"github.com/pkgpu/pkgpu/internal/testenv"
)

// hooks are the faults that a test has switched on.
type hooks struct {
	source   func(source string) string
	commands func(commands []gpu.Command, name func(gpu.Command) string) []gpu.Command
	bytes    func(usage gpu.Usage, data []byte)
	upload   func(data []byte) // sees a staging buffer that the host has filled
	submit   func() error
	accepted func() error // can fail a submission that the device has taken
	allocate error
	poll     error
	stall    bool // submissions are dropped, and never end
}

// faulty sits at the binding's edge. It shares one real device and its pipelines among tests.
type faulty struct {
	gpu.Device
	mu      sync.Mutex
	hooks   hooks
	buffers map[gpu.Buffer]gpu.Usage
	sizes   map[gpu.Buffer]int
	peak    int
	// written holds the buffers that a gpu.Write has gone to: the tables and the dispatches.
	written map[gpu.Buffer]bool
	// hoarded, if not nil, takes the buffers that are freed, which stay for a test to look into.
	hoarded  map[gpu.Buffer]bool
	released chan struct{} // closed by the first Close
	release  sync.Once
}

var (
	pipelines, sources sync.Map
	realDevice         = sync.OnceValues(func() (engine.Config, error) {
		dev, info, err := native.Choice{Hardware: true, Software: true, Name: os.Getenv("PKGPU_TEST_DEVICE")}.Open()
		return engine.Config{Adapter: engine.Adapter{GPU: dev, Info: info}}, err
	})
)

// openFaulty holds the engine's chores and its race. On a GPU those would otherwise meet a test's hooks, and
// use the device while a probe reads it.
func openFaulty(t *testing.T, adjust func(*engine.Config)) (*device.Device, *faulty) {
	target := testenv.Target(t)
	config, err := realDevice()
	require.NoError(t, err)
	f := &faulty{Device: config.GPU, buffers: map[gpu.Buffer]gpu.Usage{}, sizes: map[gpu.Buffer]int{}, written: map[gpu.Buffer]bool{},
		released: make(chan struct{})}
	config.GPU, config.Target = f, target
	if adjust != nil {
		adjust(&config)
	}
	dev := call.DeviceOf(engine.New(config))
	call.Handle(dev).Engine().HoldChores()
	t.Cleanup(func() { _ = dev.Close(); f.Close() })
	return dev, f
}

func (f *faulty) set(h hooks) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hooks = h
}

func (f *faulty) get() hooks {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.hooks
}

func (f *faulty) Compile(source string) (gpu.Pipeline, error) {
	if edit := f.get().source; edit != nil {
		source = edit(source)
	}
	compile, _ := pipelines.LoadOrStore(source, sync.OnceValues(func() (gpu.Pipeline, error) { return f.Device.Compile(source) }))
	p, err := compile.(func() (gpu.Pipeline, error))()
	sources.Store(p, source)
	return p, err
}

func sourceOf(d gpu.Dispatch) string {
	source, _ := sources.Load(d.Pipeline)
	return source.(string)
}

// kernelName reads the name in a source's first line.
func kernelName(source string) string {
	return strings.TrimSuffix(strings.SplitN(source, " ", 6)[4], ".")
}

func (f *faulty) NewBuffer(usage gpu.Usage, size int) (gpu.Buffer, error) {
	if err := f.get().allocate; err != nil {
		return 0, err
	}
	b, err := f.Device.NewBuffer(usage, size)
	f.buffers[b], f.sizes[b] = usage, size
	total := 0
	for _, size := range f.sizes {
		total += size
	}
	f.peak = max(f.peak, total)
	return b, err
}

func (f *faulty) Free(b gpu.Buffer) {
	if f.hoarded != nil {
		f.hoarded[b] = true
		return
	}
	delete(f.written, b)
	delete(f.sizes, b)
	delete(f.buffers, b)
	f.Device.Free(b)
}

// hoard frees the hoarded buffers, and hoards those that are freed from now on.
func (f *faulty) hoard() {
	earlier := f.hoarded
	f.hoarded = nil
	for b := range earlier {
		f.Free(b)
	}
	f.hoarded = map[gpu.Buffer]bool{}
}

func (f *faulty) Submit(commands []gpu.Command) (*gpu.Future, error) {
	h := f.get()
	if h.stall {
		return new(gpu.Future), nil
	}
	if h.submit != nil {
		if err := h.submit(); err != nil {
			return nil, err
		}
	}
	for _, c := range commands {
		if w, ok := c.(gpu.Write); ok {
			f.written[w.To.Buffer] = true
		}
	}
	if h.commands != nil {
		commands = h.commands(commands, func(c gpu.Command) string {
			if d, ok := c.(gpu.Dispatch); ok {
				return kernelName(sourceOf(d))
			}
			return ""
		})
	}
	done, err := f.Device.Submit(commands)
	if err == nil && h.accepted != nil {
		err = h.accepted()
	}
	return done, err
}

func (f *faulty) Map(b gpu.Buffer, size int) *gpu.Future {
	if f.get().stall {
		return new(gpu.Future)
	}
	return f.Device.Map(b, size)
}

func (f *faulty) Bytes(b gpu.Buffer) ([]byte, error) {
	data, err := f.Device.Bytes(b)
	if edit := f.get().bytes; edit != nil && err == nil {
		edit(f.buffers[b], data)
	}
	return data, err
}

func (f *faulty) Unmap(b gpu.Buffer, written int) {
	if edit := f.get().upload; edit != nil && f.buffers[b] == gpu.Upload {
		data, _ := f.Device.Bytes(b)
		edit(data)
	}
	f.Device.Unmap(b, written)
}

func (f *faulty) Poll() error {
	if err := f.get().poll; err != nil {
		return err
	}
	return f.Device.Poll()
}

// Abandon spares the real device, which other tests share.
func (f *faulty) Abandon() {}

func (f *faulty) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.release.Do(func() { close(f.released) })
	f.hoarded = nil
	for b := range f.buffers {
		f.Free(b)
	}
}
