package engine

import (
	"cmp"
	"context"
	"math/rand/v2"
	"regexp"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

// The struct Step of wgsl/runner/prelude.wgsl, in words.
const (
	stepCount = iota
	stepStride
	stepFirst
	stepLast
	stepStamp
	stepStatus
	stepThreads
	stepCensus
	stepArgs
	stepNumbers = stepArgs + 8
	stepPart    = 4 * 13
	stepTwo     = stepNumbers + 2*stepPart
	stepParts   = stepTwo + 1

	stepSize      = 512 // bytes
	maxDispatches = 64  // in one submission
)

var (
	oldMesa = regexp.MustCompile(`^Mesa (1\d|2[0-4])\.`)
	noTable = &program.Table{Words: make([]uint32, 4)}
)

// cutsLoops reports whether the driver may end all loops after 65,535 iterations in a dispatch.
func cutsLoops(info gpu.Info) bool { return info.Software && oldMesa.MatchString(info.Driver) }

// encoder cuts the steps of one chunk into submissions of about a slice each.
type encoder struct {
	*stream
	*chunk
	q        *queue
	trace    *Trace // if kernels are being timed
	lapped   time.Time
	groups   int // workgroups of the main step
	bindings map[*program.Table]*gpu.Bindings
	tallied  uint32 // the sum of the stamps that each item should have by now

	commands []gpu.Command
	params   []uint32
	cost     float64
}

// grid returns a step's workgroups along x and y, and the threads along x that have work.
func (s *stream) grid(step program.Step, count int) (x, y, threads int) {
	threads = count * step.Lanes
	if step.Pooled { // a thread takes several items, but only once there are threads enough
		busy := 4096
		if s.engine.Info.Software {
			busy = 4
		}
		share := max(1, min(count/busy, 16))
		threads = (count + share - 1) / share
	}
	return (threads + step.Kernel.Group - 1) / step.Kernel.Group, len(step.Parts), threads
}

func (s *stream) encode(ctx context.Context, c *chunk) error {
	q, j := s.engine.queue, s.job
	x, y, _ := s.grid(j.Steps[s.main], c.count)
	e := &encoder{stream: s, chunk: c, q: q, groups: x * y, bindings: map[*program.Table]*gpu.Bindings{}}
	if t := traceOf(ctx); t != nil && t.TimeKernels {
		e.trace = t
	}
	if err := e.lap(ctx, ""); err != nil {
		return err
	}
	uniforms := q.uniforms.at(0, len(j.Uniform))
	e.copy(c.slot.upload.at(0, uniforms.Size), uniforms)
	e.copy(c.slot.upload.at(uniforms.Size, c.uploadSize()), q.arena.at(0, 0))
	if err := e.lap(ctx, "upload"); err != nil {
		return err
	}

	own := func(k *program.Kernel, words int, args ...uint32) program.Step {
		return program.Step{Kernel: k, Parts: make([][]program.Num, 1), Args: args, Lanes: 1, Units: 1, Cost: 20 * (words + 1)}
	}
	inputs := c.locate(program.Num{Space: program.Input, Words: j.InputWords})
	if err := e.step(ctx, own(loadKernel, j.InputWords), false, [4]int{c.records, j.InputWords, 1, j.InputWords}, inputs); err != nil {
		return err
	}
	for i, step := range j.Steps {
		err := e.step(ctx, step, i == s.main)
		if err == nil && i == s.main && e.isSmall() {
			err = e.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
	seal := own(sealKernel, c.outputWords, e.tallied, uint32(c.output))
	if err := e.step(ctx, seal, false, c.locate(j.Output), [4]int{c.output + 1, c.outputWords, 1, c.outputWords}); err != nil {
		return err
	}

	if err := e.lap(ctx, "all"); err != nil {
		return err
	}
	e.copy(q.arena.at(4*c.output, c.downloadSize()), c.slot.download.at(0, 0))
	e.commands = append(e.commands, gpu.Clear{Range: q.arena.at(0, c.size())})
	if uniforms.Size > 0 {
		e.commands = append(e.commands, gpu.Clear{Range: uniforms})
	}
	return cmp.Or(e.lap(ctx, "download and wipe"), e.flush(ctx))
}

// isSmall reports whether the whole call leaves a GPU mostly idle, so that latency is what counts.
// The main step then starts at once, and hides the encoding of the rest.
func (e *encoder) isSmall() bool {
	return !e.q.Info.Software && e.count == e.items && 4*e.groups <= e.pace.wave
}

func (e *encoder) copy(from, to gpu.Range) {
	if from.Size > 0 {
		e.commands = append(e.commands, gpu.Copy{From: from, To: to})
	}
}

// step adds the dispatches of a step. The runner's own steps give their numbers ready located.
func (e *encoder) step(ctx context.Context, step program.Step, main bool, located ...[4]int) error {
	bindings, err := e.bind(ctx, cmp.Or(step.Table, noTable))
	if err != nil {
		return err
	}
	x, y, threads := e.grid(step, e.count)
	var params [stepSize / 4]uint32
	params[stepCount], params[stepStride], params[stepStatus] = uint32(e.count), uint32(e.stride), uint32(e.rows)
	params[stepThreads], params[stepTwo], params[stepParts] = uint32(threads), 2, uint32(y)
	copy(params[stepArgs:stepNumbers], step.Args)
	put := func(at int, number [4]int) {
		for i, v := range number {
			params[stepNumbers+at+i] = uint32(v)
		}
	}
	for k, number := range located {
		put(4*k, number)
	}
	for part, numbers := range step.Parts {
		for k, n := range numbers {
			put(part*stepPart+4*k, e.locate(n))
		}
	}

	unit := float64(max(step.Cost, 1)) * max(1, float64(x*y*step.Kernel.Group)/float64(e.pace.wave*e.job.Steps[e.main].Kernel.Group))
	for first := 0; first < step.Units && err == nil; {
		room := float64(e.q.slice()-e.pace.estimate(e.cost, e.groups)) / float64(e.pace.estimate(unit, e.groups)+1)
		if len(e.params) > 0 && room < 1 || len(e.params) == maxDispatches*len(params) {
			err = e.flush(ctx)
			continue
		}
		units := min(max(int(room), 1), step.Units-first)
		if cutsLoops(e.q.Info) { // no loop iteration costs less than 8
			units = min(units, max(1, 8*30000/max(step.Cost, 1)))
		}
		e.seal = rand.Uint32() // the last stamp drawn is that of the seal
		e.tallied += (e.seal + e.seal>>1) * uint32(step.Lanes*y)
		params[stepFirst], params[stepLast] = uint32(first), uint32(first+units)
		params[stepStamp], params[stepCensus] = e.seal, uint32(kernel.Flag(main && first == 0))
		e.commands = append(e.commands, gpu.Dispatch{Pipeline: e.engine.compile(step.Kernel).handle, Bindings: bindings,
			Offsets: [2]uint32{uint32(4 * len(e.params)), uint32(step.Uniform)}, X: x, Y: y})
		e.params = append(e.params, params[:]...)
		e.cost += unit * float64(units)
		first += units
	}
	if err == nil && e.trace != nil && e.trace.EachKernel {
		return e.lap(ctx, step.Kernel.Name)
	}
	return err
}

// lap lets the GPU finish everything so far, if kernels are being timed, and books the time
// since the last lap under name.
func (e *encoder) lap(ctx context.Context, name string) error {
	if e.trace == nil {
		return nil
	}
	err := cmp.Or(e.flush(ctx), e.q.drain(ctx, 0))
	if name != "" {
		e.trace.Kernels[name] += time.Since(e.lapped)
	}
	e.lapped = time.Now()
	return err
}

func (e *encoder) bind(ctx context.Context, t *program.Table) (*gpu.Bindings, error) {
	if e.bindings[t] == nil {
		table, err := e.q.table(ctx, t)
		if err != nil {
			return nil, err
		}
		arena := &e.q.arena
		e.bindings[t] = &gpu.Bindings{e.q.steps.at(0, stepSize), e.q.uniforms.at(0, program.UniformSize),
			arena.at(0, e.memory), arena.at(e.memory, e.vectors), arena.at(e.memory+e.vectors, e.tally), table.at(0, table.size)}
	}
	return e.bindings[t], nil
}

func (e *encoder) flush(ctx context.Context) error {
	if len(e.commands) == 0 {
		return nil
	}
	var observe func(time.Duration, bool)
	if len(e.params) > 0 {
		e.commands = append(e.commands, gpu.Write{To: e.q.steps.at(0, 4*len(e.params)), Data: wordBytes(e.params)})
		pace, cost, groups := e.pace, e.cost, e.groups
		observe = func(took time.Duration, exact bool) { pace.observe(cost, groups, took, exact) }
	}
	err := e.q.submit(ctx, e.commands, observe)
	e.commands, e.params, e.cost = nil, e.params[:0], 0
	return err
}
