package engine_test

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// Ways to read and to damage device memory between the steps of a call.

// The places in gpu.Bindings.
const (
	dispatchBinding = iota
	uniformsBinding
	memoryBinding
	vectorsBinding
	tallyBinding
	tableBinding
)

var dispatchStruct = kernel.StructOf(kernel.Prelude, "Dispatch")

func wordAt(data []byte, i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }

func flipBit(data []byte, word, bit int) { data[4*word+bit/8] ^= 1 << (bit % 8) }

// step is a dispatch with which a step starts or resumes, on its way to the device.
type step struct {
	gpu.Dispatch
	index  int // within the call
	name   string
	header []byte // the struct Dispatch, which may still be changed
}

func (s step) member(name string) int { return int(wordAt(s.header, dispatchStruct.Offset(name))) }

// operand returns an item's operand, given the content of `memory`, in big-endian bytes.
func (s step) operand(name string, part, item int, memory []byte) []byte {
	at, itemStride, wordStride, words := s.place(name, part)
	var number []byte
	for i := words - 1; i >= 0; i-- {
		number = binary.BigEndian.AppendUint32(number, wordAt(memory, at+item*itemStride+i*wordStride))
	}
	return number
}

// place is nth_operand of the prelude. An operand that the kernel lacks has no words.
func (s step) place(name string, part int) (at, itemStride, wordStride, words int) {
	match := regexp.MustCompile(`fn operand_` + name + `\(\).*nth_operand\((\d+)u\)`).FindStringSubmatch(sourceOf(s.Dispatch))
	if match == nil {
		return 0, 0, 0, 0
	}
	n, _ := strconv.Atoi(match[1])
	cell := s.header[4*dispatchStruct.Offset("operands")+16*(kernel.MostOperands*part+n):]
	return int(wordAt(cell, 0)), int(wordAt(cell, 1)), int(wordAt(cell, 2)), int(wordAt(cell, 3))
}

// set changes a member of the header, and keeps its parity.
func (s step) set(name string, value int) {
	parity := s.member("parity") ^ s.member(name) ^ value
	binary.LittleEndian.PutUint32(s.header[4*dispatchStruct.Offset(name):], uint32(value))
	binary.LittleEndian.PutUint32(s.header[4*dispatchStruct.Offset("parity"):], uint32(parity))
}

// beforeSteps returns hooks for one call, which put some commands before each of its steps. A step
// with several rounds is made to stop after the first, and counts again where it resumes.
func beforeSteps(insert func(s step) []gpu.Command) hooks {
	steps := 0
	return hooks{commands: func(commands []gpu.Command, name func(gpu.Command) string) (edited []gpu.Command) {
		if !slices.ContainsFunc(commands, func(c gpu.Command) bool { return name(c) != "" }) {
			return commands
		}
		last := len(commands) - 1
		headers := commands[last].(gpu.Write)
		headers.Data = slices.Grow(headers.Data, len(headers.Data)) // so that no header moves
		for _, c := range commands[:last] {
			d, ok := c.(gpu.Dispatch)
			if !ok {
				edited = append(edited, c)
				continue
			}
			for _, s := range stopOnce(d, &headers) {
				if s.index, s.name = steps, name(c); s.member("first") <= 1 {
					edited = append(edited, insert(s)...)
					steps++
				}
				edited = append(edited, s.Dispatch)
			}
		}
		return append(edited, headers)
	}}
}

// stopOnce cuts a step's first dispatch in two, if it has several rounds and there is room for
// another header. The two stamps add up to the one.
func stopOnce(d gpu.Dispatch, headers *gpu.Write) []step {
	const mostHeaders = 64
	size, end := d.Bindings[dispatchBinding].Size, len(headers.Data)
	first := step{Dispatch: d, header: headers.Data[d.Offsets[0]:][:size]}
	if first.member("first") > 0 || first.member("last") == 1 || end == mostHeaders*size {
		return []step{first}
	}
	headers.Data = append(headers.Data, first.header...)
	headers.To.Size = len(headers.Data)
	rest := step{Dispatch: d, header: headers.Data[end:]}
	rest.Offsets[0] = uint32(end)
	rest.set("first", 1)
	rest.set("census", 0)
	rest.set("stamp", first.member("stamp")-2)
	first.set("last", 1)
	first.set("stamp", 2)
	return []step{first, rest}
}

// flipKernel flips bits in a word of `memory` or `vectors`, and books the change. If the tally is
// the call's own, the word is then as a kernel would have written it after a fault in its registers.
const flipKernel = `
@compute @workgroup_size(1)
fn main() {
    let in_vectors = uniforms[0].x != 0u;
    let at = uniforms[0].y;
    let bits = uniforms[0].z;
    var old = 0u;
    if in_vectors {
        old = vectors[at / 4u][at % 4u];
        vectors[at / 4u] ^= select(vec4(0u), vec4(bits), vec4(at % 4u) == vec4(0u, 1u, 2u, 3u));
    } else {
        old = memory[at];
        memory[at] = old ^ bits;
    }
    book(imprint(at, old ^ bits) - imprint(at, old));
}
`

// A uniform buffer cannot be the source of a copy.
const readUniformsKernel = `
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    vectors[id.x] = uniforms[id.x];
}
`

// probe has kernels and buffers of its own, on the device behind the edge.
type probe struct {
	t                     *testing.T
	gpu                   gpu.Device
	flipping, reading     gpu.Pipeline
	orders, spare, unread gpu.Range
}

func newProbe(t *testing.T, edge *faulty) *probe {
	p := &probe{t: t, gpu: edge.Device}
	compile := func(name, text string) gpu.Pipeline {
		source, err := kernel.New(kernel.Recipe{Name: name, File: "test/" + name, Text: text}).Source()
		require.NoError(t, err)
		pipeline, err := edge.Compile(source)
		require.NoError(t, err)
		return pipeline
	}
	p.flipping, p.reading = compile("flip", flipKernel), compile("read-uniforms", readUniformsKernel)
	p.orders = p.buffer(gpu.Uniform, program.UniformSize)
	p.spare, p.unread = p.buffer(gpu.Storage, 2*program.UniformSize), p.buffer(gpu.Storage, 16)
	return p
}

func (p *probe) buffer(usage gpu.Usage, size int) gpu.Range {
	b, err := p.gpu.NewBuffer(usage, size)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { p.gpu.Free(b) })
	return gpu.Range{Buffer: b, Size: size}
}

// bindings returns the probe's own buffers. `vectors` is at the start of the spare one.
func (p *probe) bindings() *gpu.Bindings {
	size := program.UniformSize
	part := func(offset, size int) gpu.Range { return gpu.Range{Buffer: p.spare.Buffer, Offset: offset, Size: size} }
	return &gpu.Bindings{p.orders, p.orders, part(size, size/2), part(0, size), part(size+size/2, size/2), p.unread}
}

// flip returns the commands that flip a bit in one of a step's storage bindings.
func (p *probe) flip(s step, binding, word, bit int, booked bool) []gpu.Command {
	bindings := p.bindings()
	if binding == vectorsBinding {
		bindings[vectorsBinding] = s.Bindings[binding]
	} else { // any other can be taken as plain words
		bindings[memoryBinding], binding = s.Bindings[binding], memoryBinding
	}
	if booked {
		bindings[tallyBinding] = s.Bindings[tallyBinding]
	}
	order, _ := binary.Append(nil, binary.LittleEndian, []uint32{uint32(kernel.Bool(binding == vectorsBinding)), uint32(word), 1 << bit})
	return []gpu.Command{
		gpu.Write{To: gpu.Range{Buffer: p.orders.Buffer, Size: len(order)}, Data: order},
		gpu.Dispatch{Pipeline: p.flipping, Bindings: bindings, X: 1, Y: 1},
	}
}

// snapshot returns the commands that save a part of a buffer, and a function that reads it once they
// have been submitted.
func (p *probe) snapshot(from gpu.Range, usage gpu.Usage) (commands []gpu.Command, read func() []byte) {
	saved := p.buffer(gpu.Download, from.Size)
	read = func() []byte { return bytes.Clone(p.mapped(saved)) }
	if usage == gpu.Storage {
		return []gpu.Command{gpu.Copy{From: from, To: saved}}, read
	}
	size := program.UniformSize
	for offset := 0; offset < from.Size; offset += size {
		offset := min(offset, from.Size-size)
		bindings := p.bindings()
		bindings[uniformsBinding] = gpu.Range{Buffer: from.Buffer, Offset: from.Offset + offset, Size: size}
		commands = append(commands, gpu.Dispatch{Pipeline: p.reading, Bindings: bindings, X: size / 16, Y: 1},
			gpu.Copy{From: bindings[vectorsBinding], To: gpu.Range{Buffer: saved.Buffer, Offset: offset}})
	}
	return commands, read
}

// mapped maps a staging buffer anew, and leaves it mapped.
func (p *probe) mapped(whole gpu.Range) []byte {
	require.NoError(p.t, p.gpu.Poll())
	p.gpu.Unmap(whole.Buffer, 0)
	mapping := p.gpu.Map(whole.Buffer, whole.Size)
	for done := false; !done; done, _ = mapping.Done() {
		time.Sleep(10 * time.Microsecond)
		require.NoError(p.t, p.gpu.Poll())
	}
	data, err := p.gpu.Bytes(whole.Buffer)
	require.NoError(p.t, err)
	return data
}

// seenStep is a step, with what its bindings held before it ran.
type seenStep struct {
	step
	before [len(gpu.Bindings{})][]byte
}

// watch makes a call with no fault, and returns its steps with the content of some bindings.
func (p *probe) watch(o *subject, bindings ...int) (steps []*seenStep) {
	var reads []func()
	o.worksUnder(beforeSteps(func(s step) (all []gpu.Command) {
		seen := &seenStep{step: s}
		steps = append(steps, seen)
		for _, binding := range bindings {
			commands, read := p.snapshot(s.Bindings[binding], o.edge.buffers[s.Bindings[binding].Buffer])
			all, reads = slices.Concat(all, commands), append(reads, func() { seen.before[binding] = read() })
		}
		return all
	}))
	for _, read := range reads {
		read()
	}
	return steps
}
