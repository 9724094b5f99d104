package stream

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/run/program"
)

const (
	// copyCost is the rough count of instructions that moving one word takes.
	copyCost = 20
	// mostIterations keeps a dispatch well below the 65,535 at which an old lavapipe ends loops.
	mostIterations = 30000
)

// encoder cuts the steps of one chunk into submissions of about a slice each.
type encoder struct {
	*running
	*chunk
	mainGroups int
	bindings   map[*program.Table]*gpu.Bindings
	stamp      uint32 // of the latest dispatch
	stamps     uint32 // what each item's stamps should add up to by now
	lapped     clock.Instant

	// The submission so far.
	commands []gpu.Command
	headers  []uint32 // the struct Dispatch for each dispatch
	cost     float64
}

// encode submits all the work on a chunk: upload, load, the program's steps, seal, audit,
// download and wipe.
func (r *running) encode(ctx context.Context, c *chunk) error {
	e := &encoder{running: r, chunk: c, mainGroups: r.grid(r.main, c).groups(), bindings: map[*program.Table]*gpu.Bindings{}}
	if err := e.lap(ctx, ""); err != nil {
		return err
	}
	upload, uniforms := &c.staging.upload, r.uniforms.at(0, len(r.Program.Uniforms))
	e.copy(upload.at(0, uniforms.Size), uniforms)
	e.copy(upload.at(uniforms.Size, c.uploadSize()), r.arena.at(c.vectors, 0))
	if err := e.lap(ctx, "upload"); err != nil {
		return err
	}

	for _, stage := range []func(context.Context) error{e.load, e.steps, e.seal, e.audit} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	if err := e.lap(ctx, "all"); err != nil {
		return err
	}

	e.copy(r.arena.at(c.downloadStart(), c.downloadSize()), c.staging.download.at(0, 0))
	e.clear(r.arena.at(0, c.size()))
	e.clear(uniforms)
	if err := e.lap(ctx, "download and wipe"); err != nil {
		return err
	}
	return e.flush(ctx)
}

func (e *encoder) copy(from, to gpu.Range) {
	if from.Size > 0 {
		e.commands = append(e.commands, gpu.Copy{From: from, To: to})
	}
}

func (e *encoder) clear(r gpu.Range) {
	if r.Size > 0 {
		e.commands = append(e.commands, gpu.Clear{Range: r})
	}
}

func (e *encoder) load(ctx context.Context) error {
	words := e.Program.InputWords
	step := program.Step{Kernel: loadKernel, Cost: copyCost * (words + 1)}
	if err := step.Bind(program.Operands{
		"record": program.Num{Space: inputRecordSpace, Words: words},
		"inputs": program.Num{Space: program.InputSpace, Words: words},
	}); err != nil {
		return err
	}
	return e.step(ctx, &step, e.grid(&step, e.chunk))
}

func (e *encoder) steps(ctx context.Context) error {
	// If the whole call leaves a GPU mostly idle, latency is what counts. The main step then
	// starts at once, and hides the encoding of the rest.
	small := !e.Info.Software && e.count == e.Items.Len() && 4*e.mainGroups <= e.pace.wave
	for i := range e.Program.Steps {
		step := &e.Program.Steps[i]
		err := e.step(ctx, step, e.grid(step, e.chunk))
		if err == nil && small && step == e.main {
			err = e.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) seal(ctx context.Context) error {
	step := program.Step{Kernel: sealKernel, Arguments: program.Arguments{"stamps": int(e.stamps)}, Cost: copyCost * e.outputWords()}
	if err := step.Bind(program.Operands{
		"result": e.Program.Output,
		"record": program.Num{Space: outputRecordSpace, Words: e.outputWords()},
	}); err != nil {
		return err
	}
	err := e.step(ctx, &step, e.grid(&step, e.chunk))
	e.sealStamp = e.stamp
	return err
}

// step adds the dispatches of a step, and submits whenever they fill a slice.
func (e *encoder) step(ctx context.Context, step *program.Step, g grid) error {
	bindings, err := e.bind(ctx, cmp.Or(step.Table, noTable))
	if err != nil {
		return err
	}
	waves := float64(g.groups()*step.Kernel.Group) / float64(e.pace.wave*e.main.Kernel.Group)
	roundCost := float64(max(step.Cost, 1)) * max(1, waves)

	for first := 0; first < step.Rounds; {
		left := e.slice() - e.pace.estimate(e.cost, e.mainGroups)
		fitting := int(left / (e.pace.estimate(roundCost, e.mainGroups) + 1))
		if dispatches := 4 * len(e.headers) / dispatchBytes; dispatches > 0 && fitting < 1 || dispatches == maxDispatches {
			if err := e.flush(ctx); err != nil {
				return err
			}
			continue
		}
		last := min(first+max(fitting, 1), e.furthest(step, first))

		e.stamp = rand.Uint32()
		e.stamps += (e.stamp + e.stamp>>1) * uint32(step.Lanes*g.y) // as stamp() in the prelude
		header := dispatch{first: first, last: last, stamp: e.stamp, census: step == e.main && first == 0}.words(step, g, &e.layout)
		e.commands = append(e.commands, gpu.Dispatch{Pipeline: e.pipeline(step.Kernel).handle, Bindings: bindings,
			Offsets: [2]uint32{uint32(4 * len(e.headers)), uint32(step.Uniform)}, X: g.x, Y: g.y})
		e.headers = append(e.headers, header[:]...)
		e.cost += roundCost * float64(last-first)
		first = last
	}
	if e.Stopwatch != nil && e.Stopwatch.EachKernel {
		return e.lap(ctx, step.Kernel.Name)
	}
	return nil
}

// furthest returns the round before which a dispatch that begins at first must stop.
func (e *encoder) furthest(step *program.Step, first int) int {
	last := step.Rounds
	switch {
	case e.rehearsal && first == 0:
		last = 1
	case e.rehearsal && first <= step.Rounds/2:
		last = step.Rounds/2 + 1
	}
	if e.cutsLoops {
		const leastIterationCost = 8
		last = min(last, first+max(1, mostIterations*leastIterationCost/max(step.Cost, 1)))
	}
	return last
}

func (e *encoder) bind(ctx context.Context, t *program.Table) (*gpu.Bindings, error) {
	if e.bindings[t] == nil {
		table, err := e.table(ctx, t)
		if err != nil {
			return nil, err
		}
		e.bindings[t] = &gpu.Bindings{
			e.dispatches.at(0, dispatchBytes),
			e.uniforms.at(0, program.UniformSize),
			e.arena.at(e.vectors, e.memory),
			e.arena.at(0, e.vectors),
			e.arena.at(e.vectors+e.memory, e.tally),
			table.at(0, table.size),
		}
	}
	return e.bindings[t], nil
}

// flush submits the commands so far.
func (e *encoder) flush(ctx context.Context) error {
	if len(e.commands) == 0 {
		return nil
	}
	// A small stream goes in as late as it can, which is when this one is ready to submit.
	if err := e.makeRoom(ctx); err != nil {
		return err
	}
	if err := e.giveWay(ctx); err != nil {
		return err
	}
	var observe func(time.Duration, bool)
	if len(e.headers) > 0 {
		e.commands = append(e.commands, gpu.Write{To: e.dispatches.at(0, 4*len(e.headers)), Data: wordBytes(e.headers)})
		// A rehearsal spends most of its time on resuming, so its time is only an upper bound.
		pace, cost, groups, typical := e.pace, e.cost, e.mainGroups, !e.rehearsal
		observe = func(took time.Duration, exact bool) { pace.observe(cost, groups, took, exact && typical) }
	}
	err := e.submit(ctx, e.commands, observe)
	e.commands, e.headers, e.cost = nil, e.headers[:0], 0
	return err
}

// Stopwatch times a stream's kernels apart from its copies, which slows the stream.
type Stopwatch struct {
	// Times gets the steps together as "all", or with EachKernel one by one. The copies have
	// entries of their own.
	Times      map[string]time.Duration
	EachKernel bool
}

// lap lets the GPU finish everything so far, if there is a stopwatch, and adds the time since the
// last lap under name.
func (e *encoder) lap(ctx context.Context, name string) error {
	if e.Stopwatch == nil {
		return nil
	}
	err := cmp.Or(e.flush(ctx), e.drain(ctx, 0))
	if name != "" {
		e.Stopwatch.Times[name] += clock.Since(e.lapped)
	}
	e.lapped = clock.Now()
	return err
}
