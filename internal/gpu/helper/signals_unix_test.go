//go:build !windows

package helper_test

import (
	"os"
	"syscall"
)

func abortThisProcess()  { _ = syscall.Kill(os.Getpid(), syscall.SIGABRT) }
func freezeThisProcess() { _ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) }
