package wgpu

import (
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// plant copies a harmless DLL to path, and unloads it after the test.
func plant(t *testing.T, path string) {
	system, err := windows.GetSystemDirectory()
	require.NoError(t, err)
	dll, err := os.ReadFile(filepath.Join(system, "bcryptprimitives.dll"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, dll, 0o600))
	t.Cleanup(func() {
		for module := loadedAs(path); module != 0; module = loadedAs(path) {
			require.NoError(t, windows.FreeLibrary(module))
		}
	})
}

func loadedAs(name string) (module windows.Handle) {
	_ = windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, windows.StringToUTF16Ptr(name), &module)
	return module
}

func replace[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

func TestDLLsInUnsafePlacesAreNeverLoaded(t *testing.T) {
	working, onPath := t.TempDir(), t.TempDir()
	t.Chdir(working)
	t.Setenv("PATH", onPath)
	plant(t, filepath.Join(working, "planted-here.dll"))
	plant(t, filepath.Join(onPath, "planted-there.dll"))
	inSystem32 := []string{"version.dll"}
	replace(t, &fxcDLLs, inSystem32)

	for _, name := range []string{"planted-here.dll", "planted-there.dll"} {
		planted := []string{name}
		for want, dlls := range map[uint64][2][]string{
			instanceVulkan | instanceDX12: {inSystem32, inSystem32},
			instanceVulkan:                {inSystem32, planted},
			instanceDX12:                  {planted, inSystem32},
			0:                             {planted, planted},
		} {
			replace(t, &vulkanDLLs, dlls[0])
			replace(t, &direct3DDLLs, dlls[1])
			var extras instanceExtras
			err := chooseBackends(&extras)
			assert.Equal(t, want, extras.backends, name)
			assert.Equal(t, want == 0, err != nil, name)
		}
		assert.Zero(t, loadedAs(name))
		_, err := windows.LoadLibrary(name)
		assert.NoError(t, err, "wgpu's own search would have found it")
	}
}

func TestDXCIsTakenIfItLoads(t *testing.T) {
	replace(t, &fxcDLLs, []string{"version.dll"})
	folder := t.TempDir()
	path := filepath.Join(folder, "dxcompiler.dll")
	chosen := func() (extras instanceExtras) {
		require.NoError(t, chooseCompiler(&extras, folder))
		return extras
	}
	assert.EqualValues(t, compilerFXC, chosen().dx12ShaderCompiler)

	require.NoError(t, os.WriteFile(path, []byte("damaged"), 0o600))
	assert.EqualValues(t, compilerFXC, chosen().dx12ShaderCompiler)

	plant(t, path)
	extras := chosen()
	assert.EqualValues(t, compilerDXC, extras.dx12ShaderCompiler)
	assert.Equal(t, path, unsafe.String(extras.dxcPath.data, extras.dxcPath.length))
}
