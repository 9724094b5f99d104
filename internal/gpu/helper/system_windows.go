package helper

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// bequeath lets a child inherit files, and returns their handles there. The child gets no console
// of the parent's, so Ctrl-C reaches only the parent, and no window opens.
func bequeath(command *exec.Cmd, files ...*os.File) (handles []uintptr) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
	for _, file := range files {
		// Should this fail, so does the start.
		_ = windows.SetHandleInformation(windows.Handle(file.Fd()), windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT)
		command.SysProcAttr.AdditionalInheritedHandles = append(command.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(file.Fd()))
		handles = append(handles, file.Fd())
	}
	return handles
}

// inherit returns an inherited file, which a process that the driver starts will not get.
func inherit(handle uintptr) *os.File {
	_ = windows.SetHandleInformation(windows.Handle(handle), windows.HANDLE_FLAG_INHERIT, 0)
	return os.NewFile(handle, "inherited")
}

// newMemory makes a section with no name and no file. The os.File serves only to hold its handle.
func newMemory(size int) (*os.File, []byte, error) {
	section, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_READWRITE, uint32(uint64(size)>>32), uint32(size), nil)
	if err != nil {
		return nil, nil, os.NewSyscallError("CreateFileMapping", err)
	}
	file := os.NewFile(uintptr(section), "pkgpu")
	memory, err := mapMemory(file, size)
	if err != nil {
		closeAll(file)
		return nil, nil, err
	}
	return file, memory, nil
}

func mapMemory(file *os.File, size int) ([]byte, error) {
	address, err := windows.MapViewOfFile(windows.Handle(file.Fd()), windows.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, os.NewSyscallError("MapViewOfFile", err)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func unmapMemory(memory []byte) { _ = windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&memory[0]))) }
