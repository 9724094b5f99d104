// Package progress tells a caller how far its call has come.
package progress

import (
	"context"
	"sync/atomic"

	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

type (
	reportKey struct{}
	meterKey  struct{}
)

// With returns a context whose calls report to a function.
func With(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// Uncounted returns a context for a call within a call that is no stage of it.
func Uncounted(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, (*Meter)(nil))
}

// Meter counts the items that have passed a stage of one call. A nil Meter counts nothing.
type Meter struct {
	passed  atomic.Int64
	changed chan struct{}
}

// Of returns the meter of the call that ctx belongs to, or nil.
func Of(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Add counts items. It never waits for the report.
func (m *Meter) Add(items int) {
	if m == nil {
		return
	}
	m.passed.Add(int64(items))
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// Track does the work of a call whose items each pass some stages, and reports its progress if
// ctx asks for that. Calls within it only add to its meter.
//
// The reports come from a goroutine of their own, so that a slow one holds up neither the GPU nor
// other calls. They have ended when Track returns, and only that of a finished call says `total`.
func Track(ctx context.Context, total, stages int, work func(context.Context) error) error {
	report, _ := ctx.Value(reportKey{}).(func(done, total int))
	if report == nil {
		return work(ctx)
	}
	m := &Meter{changed: make(chan struct{}, 1)}
	reporting := parallel.Go(func() error {
		reported := 0
		for range m.changed {
			// Items that are done twice, after a failure, are counted twice.
			if done := min(int(m.passed.Load())/stages, total-1); done > reported {
				report(done, total)
				reported = done
			}
		}
		return nil
	})
	err := parallel.Catch(func() error { return work(context.WithValue(With(ctx, nil), meterKey{}, m)) })
	close(m.changed)
	if panicked := reporting.Wait(context.WithoutCancel(ctx)); err == nil {
		err = panicked
	}
	if err == nil {
		report(total, total)
	}
	return err
}
