//go:build linux || darwin

package helper

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// bequeath lets a child inherit files, and returns their handles there. The child gets a process
// group of its own, so that Ctrl-C reaches only the parent.
func bequeath(command *exec.Cmd, files ...*os.File) (handles []uintptr) {
	const afterStandardError = 3
	command.ExtraFiles, command.SysProcAttr = files, &syscall.SysProcAttr{Setpgid: true}
	for i := range files {
		handles = append(handles, uintptr(afterStandardError+i))
	}
	return handles
}

// inherit returns an inherited file, which a process that the driver starts will not get.
func inherit(handle uintptr) *os.File {
	unix.CloseOnExec(int(handle))
	return os.NewFile(handle, "inherited")
}

func newMemory(size int) (file *os.File, memory []byte, err error) {
	if file, err = anonymousFile(); err != nil {
		return nil, nil, err
	}
	if err = file.Truncate(int64(size)); err == nil {
		memory, err = mapMemory(file, size)
	}
	if err != nil {
		closeAll(file)
		return nil, nil, err
	}
	return file, memory, nil
}

func mapMemory(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmapMemory(memory []byte) { _ = unix.Munmap(memory) }
