package helper

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/pkgpu/pkgpu/internal/gpu"
	"github.com/pkgpu/pkgpu/internal/gpu/native"
	"github.com/pkgpu/pkgpu/internal/host/parallel"
)

// server does the parent's requests on the real adapter.
type server struct {
	*child
	open       Opener
	memoryFile *os.File
	started    chan struct{} // signals that there is something to poll for
	pipelines  sync.Map      // the adapter's pipeline for each of the parent's names

	// Whoever holds this owns the adapter, and all below.
	owner      sync.Mutex
	adapter    gpu.Device
	memory     []byte
	layout     Panes
	buffers    map[gpu.Buffer]*mirror
	unfinished []unfinished
}

// unfinished is a submission, or the mapping of a buffer.
type unfinished struct {
	ticket ticket
	future *gpu.Future
	buffer *mirror
}

func newServer(c *child, open Opener, memory *os.File) *server {
	return &server{child: c, open: open, memoryFile: memory, started: make(chan struct{}, 1), buffers: map[gpu.Buffer]*mirror{}}
}

// serve does the requests in their order, until one fails.
func (s *server) serve(pipe io.Reader) error {
	decoder := gob.NewDecoder(bufio.NewReaderSize(pipe, 64<<10))
	for {
		var requests []request
		if err := decoder.Decode(&requests); err != nil {
			return err
		}
		s.owner.Lock()
		for _, r := range requests {
			if err := r.serve(s); err != nil {
				return err
			}
		}
		s.owner.Unlock()
	}
}

// poll polls the adapter while anything is unfinished.
func (s *server) poll() error {
	for range s.started {
		for {
			s.owner.Lock()
			err := s.finish()
			adapter, idle := s.adapter, len(s.unfinished) == 0
			s.owner.Unlock()
			if err != nil {
				return err
			}
			if idle {
				break
			}
			adapter.Pause()
		}
	}
	return nil
}

// finish polls once, and reports what has ended.
func (s *server) finish() error {
	if len(s.unfinished) == 0 {
		return nil
	}
	if err := s.adapter.Poll(); err != nil {
		return err
	}
	var ended []ticket
	still := s.unfinished[:0]
	for _, u := range s.unfinished {
		done, err := u.future.Done()
		switch {
		case u.buffer != nil && u.buffer.mapping != u.future: // the parent has given it up
			err = nil
		case !done:
			still = append(still, u)
			continue
		case u.buffer != nil && err == nil:
			err = u.buffer.mapped(s.adapter)
		}
		if err != nil {
			return err
		}
		ended = append(ended, u.ticket)
	}
	s.unfinished = still
	if len(ended) > 0 {
		s.tell(event{Tickets: ended})
	}
	return nil
}

func (s *server) await(u unfinished) {
	s.unfinished = append(s.unfinished, u)
	signal(s.started)
}

func (s *server) answer(t ticket, err error, adapters ...gpu.Info) {
	s.tell(event{Tickets: []ticket{t}, Failure: failureOf(err), Adapters: adapters})
}

func (r listRequest) serve(s *server) error {
	adapters, err := native.List(r.LibraryPath)
	s.answer(r.Ticket, err, adapters...)
	return nil
}

func (r openRequest) serve(s *server) (err error) {
	if s.memory, err = mapMemory(s.memoryFile, r.Panes.total()); err != nil {
		return err
	}
	adapter, info, err := s.open(r.Choice)
	s.adapter, s.layout = adapter, r.Panes
	s.answer(r.Ticket, err, info)
	return nil
}

func (r compileRequest) serve(s *server) error {
	adapter := s.adapter
	s.run(func() error {
		var pipeline gpu.Pipeline
		err := parallel.Catch(func() (err error) {
			pipeline, err = adapter.Compile(r.Source)
			return err
		})
		if errors.Is(err, gpu.ErrLost) {
			return err
		}
		s.pipelines.Store(gpu.Pipeline(r.Ticket), pipeline)
		s.answer(r.Ticket, err)
		return nil
	})
	return nil
}

func (r newBufferRequest) serve(s *server) error {
	handle, err := s.adapter.NewBuffer(r.Usage, r.Size)
	b := &mirror{handle: handle, usage: r.Usage}
	if r.Pane != noPane {
		b.pane = s.layout.of(s.memory, r.Pane, r.Size)
	}
	s.buffers[r.Buffer] = b
	return err
}

func (r freeRequest) serve(s *server) error {
	b := s.buffers[r.Buffer]
	b.mapping = nil
	s.adapter.Free(b.handle)
	delete(s.buffers, r.Buffer)
	return nil
}

func (r submitRequest) serve(s *server) error {
	for i, command := range r.Commands {
		r.Commands[i] = s.translate(command)
	}
	future, err := s.adapter.Submit(r.Commands)
	if err == nil {
		s.await(unfinished{ticket: r.Ticket, future: future})
	}
	return err
}

// translate replaces the parent's names in a command by the adapter's handles.
func (s *server) translate(command gpu.Command) gpu.Command {
	locate := func(r gpu.Range) gpu.Range {
		r.Buffer = s.buffers[r.Buffer].handle
		return r
	}
	switch c := command.(type) {
	case gpu.Write:
		return gpu.Write{To: locate(c.To), Data: c.Data}
	case gpu.Copy:
		return gpu.Copy{From: locate(c.From), To: locate(c.To)}
	case gpu.Clear:
		return gpu.Clear{Range: locate(c.Range)}
	}
	dispatch := command.(gpu.Dispatch)
	pipeline, _ := s.pipelines.Load(dispatch.Pipeline)
	dispatch.Pipeline = pipeline.(gpu.Pipeline)
	for i, r := range dispatch.Bindings {
		dispatch.Bindings[i] = locate(r)
	}
	return dispatch
}

func (r mapRequest) serve(s *server) error {
	b := s.buffers[r.Buffer]
	b.mapping = s.adapter.Map(b.handle, r.Size)
	s.await(unfinished{ticket: r.Ticket, future: b.mapping, buffer: b})
	return nil
}

func (r unmapRequest) serve(s *server) error { return s.buffers[r.Buffer].unmap(s.adapter, r.Written) }

func (r closeRequest) serve(s *server) error {
	s.unfinished = nil
	s.adapter.Close()
	s.answer(r.Ticket, nil)
	return nil
}
