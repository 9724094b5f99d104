package wgpu

import "golang.org/x/sys/windows"

// openModule keeps the working directory out of the search for the library's dependencies.
func openModule(path string) (uintptr, error) {
	module, err := windows.LoadLibraryEx(path, 0,
		windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR|windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return uintptr(module), err
}

func symbol(module uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(module), name)
	return address
}
