package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/host/clock"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
	"github.com/pkgpu/pkgpu/internal/run/stream"
)

// Link is one opening of an adapter, with all that has been compiled, tested and timed on it. None
// of that counts for the link that replaces it after a loss.
type Link struct {
	Adapter
	Queue *stream.Queue

	engine *Engine
	opened clock.Instant
	faults atomic.Int32 // streams in a row that a check has failed as a whole

	raceOnce sync.Once
	race     *parallel.Promise // fails unless the trial has won

	mu      sync.Mutex
	rosters map[rosterKey]*roster
}

func (e *Engine) newLink(a Adapter) *Link {
	a.Target.TableBytes = stream.TableBytes(e.memory)
	l := &Link{Adapter: a, engine: e, opened: clock.Now(), rosters: map[rosterKey]*roster{}}
	config := stream.Config{GPU: a.GPU, Info: a.Info, Memory: e.memory, Patience: 20 * time.Second, OnLoss: l.lose}
	if a.Info.Software {
		config.Patience = 10 * time.Minute // some compile at the first dispatch
	}
	if e.recovery.reopen != nil { // an adapter that can be replaced can also be ended by force
		config.ClosePatience = 2 * time.Second
	}
	l.Queue = stream.NewQueue(config)
	if mortal, ok := a.GPU.(gpu.Mortal); ok { // or the next call would count the loss as its own
		mortal.OnLoss(l.Queue.GiveUp)
	}
	e.log.Info("pkgpu: adapter opened", "name", a.Info.Name, "id", a.Info.ID, "driver", a.Info.Driver, "arithmetic", a.Target.Arithmetic())
	return l
}

// lose lets go of an adapter that is lost, so that a helper that hangs is ended at once.
func (l *Link) lose(err error) {
	e := l.engine
	e.noteFault(err)
	e.background(func(context.Context) error {
		l.Queue.Close()
		e.log.Warn("pkgpu: adapter lost", "name", l.Info.Name, "error", err)
		return nil
	})
}

// noteFaultyStream gives up an adapter that keeps failing the checks, if it can be replaced. After
// a reset Metal reports no loss: its submissions end at once, and leave memory as it was.
func (l *Link) noteFaultyStream(err error) {
	const mostInARow = 2
	if l.faults.Add(1) >= mostInARow && l.engine.recovery.reopen != nil {
		l.Queue.GiveUp(err)
	}
}
