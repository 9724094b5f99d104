package helper

import (
	"crypto/rand"
	"os"
	"syscall"
	"unsafe"
)

// anonymousFile makes a shared memory object. macOS has none without a name, so the name is random,
// and is removed before the object has a size. shm_open sets close-on-exec by itself.
func anonymousFile() (*os.File, error) {
	name, err := syscall.BytePtrFromString("/" + rand.Text()) // 31 bytes are allowed
	if err != nil {
		return nil, err
	}
	fd, _, errno := syscall.Syscall(syscall.SYS_SHM_OPEN, uintptr(unsafe.Pointer(name)), syscall.O_RDWR|syscall.O_CREAT|syscall.O_EXCL, 0o600)
	if errno != 0 {
		return nil, os.NewSyscallError("shm_open", errno)
	}
	file := os.NewFile(fd, "pkgpu")
	if _, _, errno := syscall.Syscall(syscall.SYS_SHM_UNLINK, uintptr(unsafe.Pointer(name)), 0, 0); errno != 0 {
		closeAll(file)
		return nil, os.NewSyscallError("shm_unlink", errno)
	}
	return file, nil
}
