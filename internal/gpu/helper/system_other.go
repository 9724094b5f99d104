//go:build !linux && !darwin && !windows

package helper

import (
	"errors"
	"os"
	"os/exec"
)

// No helper starts where there is no binding.

func bequeath(*exec.Cmd, ...*os.File) []uintptr { return nil }
func inherit(handle uintptr) *os.File           { return os.NewFile(handle, "inherited") }
func newMemory(int) (*os.File, []byte, error)   { return nil, nil, errors.ErrUnsupported }
func mapMemory(*os.File, int) ([]byte, error)   { return nil, errors.ErrUnsupported }
func unmapMemory([]byte)                        {}
