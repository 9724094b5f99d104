//go:build unix && !linux

package tool

import "syscall"

// endWithParent can do nothing here: a program that is killed leaves its tool to finish.
func endWithParent(*syscall.SysProcAttr) {}
