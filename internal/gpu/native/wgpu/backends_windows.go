package wgpu

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// The DLLs that wgpu loads by bare name.
var (
	vulkanDLLs   = []string{"vulkan-1.dll"}
	direct3DDLLs = []string{"d3d12.dll", "dxgi.dll"}
	fxcDLLs      = []string{"d3dcompiler_47.dll"}
)

// chooseBackends turns on each back end whose DLLs are in a safe place. For one that is not there,
// Windows would go on to search the working directory and PATH, so wgpu must not ask for it.
func chooseBackends(extras *instanceExtras) error {
	exe, err := os.Executable()
	if err != nil {
		return err
	}
	noVulkan := loadSafely(vulkanDLLs)
	if noVulkan == nil {
		extras.backends |= instanceVulkan
	}
	noDirect3D := errors.Join(loadSafely(direct3DDLLs), chooseCompiler(extras, filepath.Dir(exe)))
	if noDirect3D == nil {
		extras.backends |= instanceDX12
	}
	if extras.backends == 0 { // which wgpu-native would take for all of them
		return fmt.Errorf("neither Vulkan nor Direct3D 12 is installed: %w", errors.Join(noVulkan, noDirect3D))
	}
	return nil
}

// chooseCompiler takes DXC if the folder has one that loads, and else FXC. DXC is much the faster,
// and has 64-bit integers and subgroups.
func chooseCompiler(extras *instanceExtras, folder string) error {
	dxc := filepath.Join(folder, "dxcompiler.dll")
	if Preload(dxc) != nil {
		extras.dx12ShaderCompiler = compilerFXC
		return loadSafely(fxcDLLs)
	}
	extras.dx12ShaderCompiler = compilerDXC
	extras.dxcPath = view(dxc)
	extras.dxcMaxShaderModel = shaderModel66
	return nil
}

// loadSafely loads DLLs from beside the executable or from System32. From then on, Windows answers
// their bare names with these, and searches no folder.
func loadSafely(names []string) error {
	for _, name := range names {
		_, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_APPLICATION_DIR|windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
		if err != nil {
			return fmt.Errorf("cannot load %s: %w", name, err)
		}
	}
	return nil
}
