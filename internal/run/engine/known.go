package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/batch"
	"github.com/pkgpu/pkgpu/internal/run/kernel"
	"github.com/pkgpu/pkgpu/internal/run/program"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// The known-answer test. A variant of a shape is used only after its programs have given the
// CPU's answers on the shape's samples. Passing for one shape counts for no other, even with the
// same kernels, since the two may take other paths through them.

// answeredSample is a sample with the CPU's answers.
type answeredSample struct {
	program.Sample
	want *batch.Results
}

func answer(shape program.Shape) (answered []answeredSample) {
	for _, s := range shape.Samples() {
		want := batch.NewResults(nil, s.Items.Len(), s.Room)
		parallel.Each(want.Len(), 1, func(i int) {
			n, err := s.CPU(context.Background(), i, want.Room(i))
			want.Record(i, n, err)
		})
		answered = append(answered, answeredSample{s, want})
	}
	return answered
}

// test compiles a variant's kernels and runs the known-answer test.
func (r *roster) test(ctx context.Context, v *variant) error {
	paths := map[string]bool{}
	for i, s := range r.answers() {
		p := s.Build(v.Variant)
		if err := r.link.Queue.Compile(ctx, p); err != nil {
			return err
		}
		rehearse := 0
		if i == 0 {
			rehearse = r.link.rehearsalSize(p, s.Items.Len())
		}
		took, err := r.link.compare(ctx, p, rehearse, s)
		v.testTook.Add(int64(took))
		if err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("%s failed the known-answer test of %s (%s): %w", r.link.Info.Name, r.shape.Name(), v.Name, err)
		}
		for _, step := range p.Steps {
			paths[step.Path] = true
		}
	}
	v.paths = paths
	return nil
}

// rehearsalSize returns how many items the first chunk of a test has. They should overflow a
// workgroup. That is free on a GPU, but a software adapter can afford it only for cheap items.
func (l *Link) rehearsalSize(p *program.Program, items int) int {
	const cheap = 1 << 21 // instructions: P-224, or an exponentiation of 256 bits
	if l.Info.Software && p.Work() > cheap {
		return items
	}
	return items + kernel.DefaultGroup
}

// compare runs a rehearsal, if there is one, and then every item of a sample once more. It fails
// unless each has the CPU's output, or the CPU's failure. It returns how long it had the GPU.
func (l *Link) compare(ctx context.Context, p *program.Program, rehearse int, s answeredSample) (time.Duration, error) {
	n := s.Items.Len()
	got := batch.NewResults(nil, rehearse+n, s.Room)
	p.Cycle(n)
	report, err := l.stream(ctx, stream.Stream{Program: p, Items: batch.All(got.Len()), Results: got, Rehearse: rehearse})
	if err != nil {
		return report.Elapsed, err
	}
	for _, i := range report.Faulty {
		got.Fail(i, program.ErrFault)
	}
	for i := range got.Len() {
		if !bytes.Equal(got.Output(i), s.want.Output(i%n)) || !errors.Is(got.Err(i), s.want.Err(i%n)) {
			return report.Elapsed, program.ErrFault
		}
	}
	return report.Elapsed, nil
}

// covers fails if p has a step that the variant's test has not taken. That would be a mistake in
// the shape, which must tell apart all that a program's kernels and modes depend on.
func (v *variant) covers(p *program.Program) error {
	for i := range p.Steps {
		if path := p.Steps[i].Path; !v.paths[path] {
			return errors.New("internal error: no known-answer test covers the kernel " + path)
		}
	}
	return nil
}

// Trials runs the known-answer test of each variant that a call takes only once it has won,
// and returns the outcomes by name.
func (h Handle) Trials(ctx context.Context, shape program.Shape) (map[string]error, error) {
	r, err := h.OnAdapter().roster(ctx, shape)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]error{}
	for _, v := range r.variants {
		if v.Trial {
			outcomes[v.Name] = r.prepare(v).Wait(ctx)
		}
	}
	return outcomes, nil
}

// Kernels returns the kernels with which a shape's variants run on a target.
func Kernels(shape program.Shape, t program.Target, method string) ([]*kernel.Kernel, error) {
	variants, err := variantsOn(t, shape, method)
	if err != nil {
		return nil, err
	}
	var all []*kernel.Kernel
	sample := shape.Typical()
	for _, v := range variants {
		p := sample.Build(v)
		if err := p.Err(); err != nil {
			return nil, err
		}
		all = append(all, stream.Kernels(p)...)
	}
	return all, nil
}
