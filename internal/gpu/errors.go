package gpu

import (
	"errors"
	"fmt"
)

var (
	// ErrLost marks a device that must not be used again.
	ErrLost = errors.New("the GPU was lost")
	// ErrNoLibrary marks a failure to load the WebGPU implementation.
	ErrNoLibrary = errors.New("wgpu-native cannot be loaded")
	// ErrNoAdapter marks the lack of an adapter that suits a choice and opens.
	ErrNoAdapter = errors.New("no adapter suits the options")
	// ErrNotListed marks an ErrNoAdapter for which there was no adapter even to try.
	ErrNotListed = errors.New("no such adapter is listed")
)

// Mark returns an error with err's text that also matches kind.
func Mark(kind, err error) error { return &marked{kind, err} }

type marked struct{ kind, err error }

func (m *marked) Error() string   { return m.err.Error() }
func (m *marked) Unwrap() []error { return []error{m.kind, m.err} }

// Lost returns an error that matches ErrLost, and says so once.
func Lost(reason error) error {
	if errors.Is(reason, ErrLost) {
		return reason
	}
	return fmt.Errorf("%w: %w", ErrLost, reason)
}
